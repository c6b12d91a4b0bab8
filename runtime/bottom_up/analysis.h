#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/module.h"
#include "runtime/bottom_up/gadget.h"
#include "support/error.h"

namespace qlathe::runtime::bottom_up {

/// What can be told about a function without running it.
struct Facts {
  std::vector<ir::Role> roles;
  /// Takes each basis state to a basis state, with a phase in eighths of a turn.
  bool classical = false;
  /// Acts on its catalyst itself, rather than handing it on.
  bool touches_catalyst = false;
  /// Its measurements decide a result. In any other function each must be an erasure: a Hadamard,
  /// a measurement and a reset, whose outcome conditions only Z and CZ gates.
  bool samples = false;
  std::optional<Gadget> gadget;
  std::optional<numerics::Matrix2> one_qubit;  ///< Of a function of one qubit that is no gadget.
  ir::Qubits zero_on_entry;
  ir::Qubits zero_on_exit;
  /// The only Control qubit, if it has exactly one.
  std::optional<ir::Qubit> control;
  /// For each qubit, the last operation outside all blocks that touches it or opens a block that
  /// does. Not worked out for a classical function.
  std::vector<std::size_t> last_touch;
  std::unordered_map<std::size_t, ir::Qubits> released;  ///< The same, by operation.
  /// The operations that one call runs. A call of a function that claims a Shortcut counts as one.
  double operations = 0;
  /// The most variables that are alive at once in it and below it.
  std::size_t nested_variables = 0;
};

/// The Facts of every function that a module's entry reaches. Throws CheckFailure if an erasure is
/// malformed.
class Analysis {
 public:
  explicit Analysis(const ir::Module& module);

  const ir::Module& module() const { return module_; }
  const Facts& operator[](ir::FunctionId id) const { return facts_[index(id)]; }
  /// In every simulation the catalyst is on the wires from 0 up to this.
  std::uint32_t catalyst_wires() const { return catalyst_wires_; }

 private:
  Facts analyse(ir::FunctionId id) const;
  void read_body(const ir::Function& function, Facts& facts) const;
  /// Of a function that is not classical: the one at or below it whose own gates make it so.
  const ir::Function& innermost_superposing(ir::FunctionId id) const;

  const ir::Module& module_;
  std::vector<Facts> facts_;
  std::uint32_t catalyst_wires_ = 0;
};

/// Whether the three operations from `position` on are an erasure.
bool is_erasure(const ir::Body& body, std::size_t position);

/// The variables whose parity the expression is. Empty if it is anything else.
std::vector<ir::Variable> parity_terms(const ir::Body& body, ir::ExprId expression);

/// The function whose definition says what `id` does: itself, or the one that it undoes.
const ir::Function& original_of(const ir::Module& module, ir::FunctionId id);

/// "the function 'NAME' `fault`".
CheckFailure fault_in(const ir::Function& function, const std::string& fault);

}  // namespace qlathe::runtime::bottom_up
