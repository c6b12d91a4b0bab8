#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <string>
#include <string_view>

#include "support/error.h"

namespace qlathe::frontend::qir {

constexpr unsigned kMaxBracketDepth = 256;

/// A file that LLVM has parsed and verified.
class LoadedFile {
 public:
  /// Throws InputError for anything else.
  LoadedFile(std::string_view bytes, std::string name);

  llvm::Module& module() const { return *module_; }
  /// In a text file, the line of the instruction if it can be told, or else of its function.
  Place place_of(const llvm::Instruction* instruction) const;

 private:
  void load_text();
  void parse_text();
  void parse_bitcode(std::string_view bytes);
  void verify() const;
  Place place_at(std::size_t offset) const;

  std::string name_;
  std::string text_;  ///< Empty for bitcode.
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
};

}  // namespace qlathe::frontend::qir
