#pragma once

#include <vector>

#include "runtime/equivalence/sides.h"

namespace qlathe::runtime::equivalence {

/// What the rounding of doubles may add to a distance.
constexpr double kRoundingSlack = 1e-9;

/// Runs the sides on all inputs if they are few, then on the suspects and on random ones, and
/// writes what it finds into `result`.
void compare_by_simulation(const Sides& sides, const EquivalenceOptions& options,
                           const std::vector<BasisState>& suspects, Equivalence& result);

}  // namespace qlathe::runtime::equivalence
