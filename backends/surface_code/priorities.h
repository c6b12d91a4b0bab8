#pragma once

#include <cstdint>
#include <vector>

#include "backends/surface_code/schedule.h"

namespace qlathe::backends::surface_code {

/// The order in which the router takes the operations of a stretch.
struct Priorities {
  /// Those with the longest chain after them come first. Keeps every dependency.
  std::vector<std::uint32_t> order;
  /// For each operation, whether that chain goes on from a target rather than from a control.
  std::vector<bool> targets_first;
};

Priorities priorities_of(const std::vector<Operation>& operations, std::uint32_t qubits,
                         const Timing& timing);

}  // namespace qlathe::backends::surface_code
