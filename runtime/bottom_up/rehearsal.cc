#include "runtime/bottom_up/rehearsal.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "ir/adjoint.h"
#include "ir/encoding.h"
#include "runtime/bottom_up/block.h"
#include "runtime/bottom_up/sampling.h"
#include "runtime/bottom_up/state_machine.h"

namespace qlathe::runtime {

void rehearse(ir::Module module, std::size_t memory_limit) {
  for (ir::Table& table : module.tables) {
    if (table.words) continue;
    table.rows = std::min<std::uint64_t>(table.rows, 1);
    table.words = std::make_shared<const std::vector<std::uint64_t>>(table.rows * table.columns,
                                                                     low_mask(table.bits) / 7);
  }
  if (std::holds_alternative<ir::Sample>(module.goal)) {
    module = before_final_measurements(std::move(module));
  }
  ir::mirror_adjoints(module);
  bottom_up::Context context(module);
  context.memory_limit = memory_limit;
  // These checks take many more lanes than the run itself.
  for (const ir::FunctionId id : ir::callees_first(module)) {
    context.idle_when_off.insert(id);
    context.idle_sequences.insert(id);
  }
  if (std::holds_alternative<ir::Estimate>(module.goal)) {
    bottom_up::StateMachine machine(context, *module.entry);
    SparseState state = machine.blank_state({1});
    machine.run(state, {});
  } else {
    bottom_up::block_columns(context, *module.entry, std::array<std::uint64_t, 1>{0},
                             ~low_mask(ir::goal_operand(module.goal)->output_qubits()));
  }
}

}  // namespace qlathe::runtime
