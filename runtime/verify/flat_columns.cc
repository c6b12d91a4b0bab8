#include "runtime/verify/flat_columns.h"

#include <algorithm>
#include <iterator>

#include "ir/counts.h"
#include "support/bits.h"
#include "support/error.h"

namespace qlathe::runtime {
namespace {

constexpr std::size_t kBytesForSharedRun = std::size_t{2} << 20;

}  // namespace

bool collapses(const ir::Module& module) {
  const ir::GateCounts gates = ir::count_gates(module).gates;
  return gates.measurements + gates.resets > 0;
}

std::vector<BlockColumn> FlatColumns::operator()(std::span<const std::uint64_t> inputs) {
  std::vector<BlockColumn> columns;
  while (!inputs.empty()) {
    const std::size_t count = std::min(at_once_, inputs.size());
    try {
      const std::size_t limit =
          count == 1 ? memory_limit_ : std::min(memory_limit_, kBytesForSharedRun);
      std::ranges::move(run_together(inputs.first(count), limit), std::back_inserter(columns));
      inputs = inputs.subspan(count);
      ++runs_;
    } catch (const TooLarge&) {
      if (count == 1) throw;
      at_once_ = (count + 7) / 8;
    }
  }
  return columns;
}

std::vector<BlockColumn> FlatColumns::run_together(std::span<const std::uint64_t> inputs,
                                                   std::size_t memory_limit) const {
  std::vector<std::uint64_t> all(inputs.begin(), inputs.end());
  if (needs_anchor_ && std::ranges::count(all, 0) == 0) all.push_back(0);
  const std::size_t operands = module_[*module_.entry].qubits(ir::Role::Operand).size();
  const std::size_t wires = ir::total_qubits(module_)[index(*module_.entry)];
  Superposition labelled;
  for (std::size_t i = 0; i < all.size(); ++i) labelled[(BasisState(i) << operands) + all[i]] = 1;
  const FlatOptions options{.memory_limit = memory_limit, .label_wires = index_bits(all.size())};
  std::vector<BlockColumn> columns(all.size());
  for (const auto& [state, amplitude] : final_state(module_, labelled, seed_, options).amplitudes) {
    const BasisState label = state >> wires;
    const BasisState row = state - (label << wires);
    if ((row >> output_qubits_) == 0) columns[label.get_ui()].push_back({row.get_ui(), amplitude});
  }
  columns.resize(inputs.size());
  return columns;
}

}  // namespace qlathe::runtime
