#include "runtime/bottom_up/row.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "runtime/bottom_up/block.h"
#include "support/bits.h"

namespace qlathe::runtime::bottom_up {
namespace {

/// Below these, running the gates on the whole state is as quick.
constexpr std::size_t kLeastLanesForRow = 1 << 12;
constexpr std::size_t kLeastLanesPerInput = 16;
/// Fewer lanes are enough if the gates could spread them to this many.
constexpr std::size_t kLeastFarSpread = 1 << 20;
constexpr std::size_t kMostRowQubits = 20;

}  // namespace

bool apply_as_row(Context& context, ir::FunctionId id, SparseState& state, ir::WireSpan wires,
                  const std::function<bool(Wire)>& is_projected) {
  const Facts& facts = context.analysis[id];
  if (state.size() < kLeastLanesPerInput || facts.samples ||
      context.analysis.module()[id].parameter_count > 0) {
    return false;
  }
  ir::Wires operands;
  for (std::size_t i = 0; i < wires.size(); ++i) {
    const ir::Role role = facts.roles[i];
    if (role == ir::Role::Control || role == ir::Role::Catalyst) continue;
    if ((role != ir::Role::Operand && role != ir::Role::Signal) || !is_projected(wires[i])) {
      return false;
    }
    if (role == ir::Role::Operand) operands.push_back(wires[i]);
  }
  if (operands.empty() || operands.size() > kMostRowQubits) return false;
  const bool spreads_far = (state.size() << operands.size()) >= kLeastFarSpread;
  if (!spreads_far && state.size() < kLeastLanesForRow) return false;
  std::optional<Wire> partly_on;
  for (std::size_t i = 0; i < wires.size(); ++i) {
    if (facts.roles[i] == ir::Role::Signal && state.weight(wires[i], true) > 0) return false;
    if (facts.roles[i] != ir::Role::Control || state.weight(wires[i], false) == 0) continue;
    if (!spreads_far || facts.control != ir::Qubit(i)) return false;
    partly_on = wires[i];
  }
  const Basis inputs = values_on(state, operands, partly_on);
  if (inputs.empty()) return false;
  if (state.size() < kLeastLanesPerInput * inputs.size()) return false;

  std::vector<Complex> row(power_of_two(operands.size()));
  for (std::size_t i = 0;
       const BlockColumn& column : block_columns(context, id, inputs, low_mask(operands.size()))) {
    row[inputs[i++]] = column.empty() ? 0 : column.front().value;
  }
  ir::Wires deciding = operands;
  if (partly_on) {
    check_idle_when_off(context, id);
    row.insert(row.begin(), row.size(), 0);
    row.front() = 1;
    deciding.push_back(*partly_on);
  }
  state.multiply(deciding, [&](std::uint64_t value) { return row[value]; });
  for (const Wire wire : operands) state.apply(wire, {1, 1, 0, 0});
  return true;
}

}  // namespace qlathe::runtime::bottom_up
