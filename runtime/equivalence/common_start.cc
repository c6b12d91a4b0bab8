#include "runtime/equivalence/common_start.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <vector>

namespace qlathe::runtime::equivalence {

void cancel_common_start(SideGates first, SideGates second) {
  using flat::Gate;
  constexpr ir::Wire kApart = std::numeric_limits<ir::Wire>::max();
  // For each wire of the first, the second's, until they have had different gates.
  std::vector<ir::Wire> partner(first.side.wires, kApart);
  for (std::size_t k = 0; k < first.side.data.size(); ++k) {
    partner[first.side.data[k]] = second.side.data[k];
  }
  // For each wire of the second, the gates that are left on it, with the earliest last.
  std::vector<std::vector<Gate*>> waiting(second.side.wires);
  for (Gate& gate : second.list.gates | std::views::reverse) {
    for (const ir::Wire wire : gate.used()) waiting[wire].push_back(&gate);
  }
  const auto next_beside = [&](ir::Wire wire) -> Gate* {
    return partner[wire] == kApart || waiting[partner[wire]].empty()
               ? nullptr
               : waiting[partner[wire]].back();
  };
  for (Gate& gate : first.list.gates) {
    Gate* twin = next_beside(gate.target());
    const auto is_next_on = [&](ir::Wire own, ir::Wire other) {
      return partner[own] == other && next_beside(own) == twin;
    };
    if (twin != nullptr && twin->kind == gate.kind &&
        second.list.matrix(*twin) == first.list.matrix(gate) &&
        std::ranges::equal(gate.used(), twin->used(), is_next_on)) {
      for (const ir::Wire wire : twin->used()) waiting[wire].pop_back();
      gate.kind = twin->kind = Gate::Kind::kNothing;
    } else {
      for (const ir::Wire wire : gate.used()) partner[wire] = kApart;
    }
  }
}

}  // namespace qlathe::runtime::equivalence
