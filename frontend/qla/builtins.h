#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/qla/ledger.h"
#include "frontend/qla/value.h"

namespace qlathe::frontend::qla {

class Interpreter;

/// One call of a built-in. The accessors check an argument's type, and name it if that is wrong.
/// Those that give a plain C++ number settle any readout in it.
struct Call {
  const Builtin& builtin;
  std::vector<Value> arguments;  ///< One for each parameter.
  Interpreter& interpreter;
  Ledger& ledger;
  CallSite site;

  bool given(std::size_t i) const { return !is<None>(arguments[i]); }
  Value settled(std::size_t i) const { return ledger.settle(arguments[i]); }
  ArrayRef array(std::size_t i) const { return to_array(arguments[i], role(i)); }
  ir::EncodingRef encoding(std::size_t i) const { return to_encoding(arguments[i], role(i)); }
  numerics::Matrix matrix(std::size_t i) const { return to_matrix(settled(i), role(i)); }
  std::string text(std::size_t i) const { return to_text(arguments[i], role(i)); }
  double real(std::size_t i) const { return to_real(settled(i), role(i)); }
  std::int64_t integer(std::size_t i) const { return to_integer(settled(i), role(i)); }
  std::size_t count(std::size_t i) const { return to_count(settled(i), role(i)); }
  bool flag(std::size_t i) const { return real(i) != 0; }
  /// A length or a list of lengths. If `total` is given, -1 stands for what is left of it.
  Shape shape(std::size_t i, std::optional<std::size_t> total = {}) const;
  /// Calls argument `i`, which must be a function.
  Value invoke(std::size_t i, std::vector<Value> inputs) const;
  const std::string& role(std::size_t i) const;
  /// Unless `holds`, throws an InputError saying that argument `i` must be `wanted`.
  void require(bool holds, std::size_t i, std::string_view wanted, std::string_view remedy) const;
};

struct Builtin {
  std::string name;
  std::vector<std::string> parameters;
  std::vector<Value> defaults;  ///< Of the last parameters: none or numbers.
  std::string summary;
  std::function<Value(Call&)> implementation;
  /// In `x = f(x, ...)` it becomes the sole owner of x, which it may then change without a copy.
  bool in_place = false;
  std::vector<std::string> roles;  ///< How messages name each parameter. builtins() fills it in.
};

/// As the manual lists it: "round(x, decimals = 0)".
std::string signature(const Builtin& builtin);

using BuiltinTable = std::vector<Builtin>;

/// Every built-in function, by topic.
const BuiltinTable& builtins();
/// The built-in functions and constants by name.
const std::map<std::string, Value, std::less<>>& predefined_names();

// The topics, each in its own file.
BuiltinTable array_builtins();
BuiltinTable math_builtins();
BuiltinTable reduction_builtins();
BuiltinTable data_builtins();
BuiltinTable loading_builtins();
BuiltinTable quantum_builtins();
BuiltinTable transform_builtins();
BuiltinTable readout_builtins();
BuiltinTable function_builtins();
BuiltinTable program_builtins();
BuiltinTable random_builtins();
BuiltinTable linear_algebra_builtins();
BuiltinTable authoring_builtins();
BuiltinTable dequantized_builtins();
BuiltinTable subspace_builtins();

}  // namespace qlathe::frontend::qla
