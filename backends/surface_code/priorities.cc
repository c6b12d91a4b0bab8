#include "backends/surface_code/priorities.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace qlathe::backends::surface_code {
namespace {

Round least_rounds(const Operation& operation, const Timing& timing) {
  switch (operation.kind) {
    case Kind::Pauli:
    case Kind::Join:
    case Kind::Reset: return 0;
    case Kind::Measure: return operation.touches.size() > 1 ? timing.step_rounds : 0;
    case Kind::Hadamard: return Round{kRotationSteps} * timing.step_rounds;
    case Kind::And:
    case Kind::Toffoli:
    case Kind::T: return timing.step_rounds + timing.reaction;
    default: return timing.step_rounds;
  }
}

}  // namespace

Priorities priorities_of(const std::vector<Operation>& operations, std::uint32_t qubits,
                         const Timing& timing) {
  std::vector<std::uint64_t> heights(operations.size());
  std::vector<ByBasis<std::uint64_t>> later(qubits);
  std::vector<bool> targets_first(operations.size());
  for (std::size_t i = operations.size(); i-- > 0;) {
    const Operation& operation = operations[i];
    std::uint64_t& height = heights[i];
    for (std::size_t k = 0; k < operation.touches.size(); ++k) {
      const auto [qubit, basis] = operation.touches[k];
      if (later[qubit][other(basis)] > height) targets_first[i] = k >= operation.starts[0];
      height = std::max(height, later[qubit][other(basis)]);
      if (operation.is_exclusive(k)) height = std::max(height, later[qubit][basis]);
    }
    height += least_rounds(operation, timing);
    for (std::size_t k = 0; k < operation.touches.size(); ++k) {
      const auto [qubit, basis] = operation.touches[k];
      later[qubit][basis] = std::max(later[qubit][basis], height);
      if (operation.is_exclusive(k)) later[qubit][other(basis)] = height;
    }
    const Step wait = operation.kind == Kind::Join ? 0 : timing.reaction;
    for (const std::uint32_t source : operation.after) {
      if (source < kEarlier) heights[source] = std::max(heights[source], height + wait);
    }
  }
  std::vector<std::uint32_t> order(operations.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t i) { return heights[i]; });
  return {std::move(order), std::move(targets_first)};
}

}  // namespace qlathe::backends::surface_code
