#pragma once

#include <memory>
#include <string_view>

#include "frontend/qasm/ast.h"
#include "frontend/qasm/source.h"

namespace qlathe::frontend::qasm {

/// Parses a text from Sources one statement at a time, so that no tree of a whole file is held.
/// Throws Fault at the first slip.
class Parser {
 public:
  Parser(std::string_view text, Version version);
  ~Parser();
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  /// The statement that starts at `at`, which moves on to the next one.
  Statement statement(const char*& at);
  /// The whole text as one expression.
  Expression expression();

 private:
  class Engine;
  Engine& engine();

  std::string_view text_;
  Version version_;
  std::unique_ptr<Engine> engine_;  ///< Null until it is needed.
};

}  // namespace qlathe::frontend::qasm
