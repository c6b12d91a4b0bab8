#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "ir/module.h"
#include "ir/text/line_writer.h"
#include "ir/text/qubit_names.h"

/// What all forms of OpenQASM share.
namespace qlathe::backends::qasm {

enum class Version : std::uint8_t { Two, Three };

/// `text` with only ASCII letters, digits and underscores, starting with a letter.
std::string identifier(std::string_view text);

/// Hands out identifiers that differ from each other, from the outer scope's, and from every word
/// that either version of the language or its standard gates define.
class Scope {
 public:
  explicit Scope(Version version = Version::Three) : version_(version) {}
  explicit Scope(const Scope* outer) : version_(outer->version_), outer_(outer) {}

  /// `wanted` itself if that is safe.
  std::string claim(std::string_view wanted);
  /// Keeps later claims from giving this name.
  void reserve(std::string_view name) { last_suffix_.emplace(identifier(name), 0); }

 private:
  bool is_taken(const std::string& name) const;

  Version version_;
  const Scope* outer_ = nullptr;
  std::unordered_map<std::string, std::uint64_t> last_suffix_;
};

/// A function's registers, then `stack`: the scratch of all that it calls.
ir::QubitNames name_qubits(const ir::Function& function, std::uint64_t total_qubits, Scope& scope);

/// The version line and the include.
void write_preamble(const ir::Module& module, Version version, ir::LineWriter& out);

/// A fixed gate or a Reset, to the end of its line.
void write_gate(const ir::Op& op, const ir::QubitNames& qubits, ir::LineWriter& out);

}  // namespace qlathe::backends::qasm
