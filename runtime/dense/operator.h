#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "numerics/matrix.h"

namespace qlathe::runtime::dense {

using numerics::Complex;

/// A set of qubits, or the index of an amplitude.
using Mask = std::uint64_t;

/// The subset of `mask` that follows `subset` in rising order, or 0 after the last.
constexpr Mask next_subset(Mask subset, Mask mask) { return (subset - mask) & mask; }

constexpr std::size_t subset_count(Mask mask) { return std::size_t{1} << std::popcount(mask); }

/// The bits of `value` that `mask` selects, packed low.
constexpr Mask pack(Mask value, Mask mask) {
  Mask packed = 0;
  for (Mask bit = 1; mask != 0; mask &= mask - 1, bit *= 2)
    packed |= (value & mask & -mask) != 0 ? bit : 0;
  return packed;
}

/// The inverse of pack.
constexpr Mask unpack(Mask packed, Mask mask) {
  Mask value = 0;
  for (; mask != 0; mask &= mask - 1, packed /= 2) value |= packed % 2 * (mask & -mask);
  return value;
}

constexpr int kMaxTargets = 3;

/// One matrix on the targets for each value of the selecting qubits, which it leaves as they are.
/// That covers controlled gates, multiplexors and, with no target, diagonals.
struct Operator {
  Mask targets = 0;
  Mask selects = 0;
  std::vector<Complex> entries;  ///< By selecting value, then row, then column.

  Mask qubits() const { return targets | selects; }
  bool is_identity_at(std::size_t selected) const;
};

Operator product(const Operator& later, const Operator& earlier);

/// Turns each target that the operator never changes into a selecting qubit.
void demote_targets(Operator& op);

/// A controlled X as a Hadamard gate, signs and a Hadamard gate; nothing for any other operator.
/// The first is too large by sqrt 2 and the last too small, so that all entries are exact.
std::optional<std::array<Operator, 3>> between_hadamards(const Operator& op);

}  // namespace qlathe::runtime::dense
