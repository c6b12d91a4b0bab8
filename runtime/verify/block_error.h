#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "ir/module.h"
#include "runtime/bottom_up/simulation.h"
#include "runtime/flat/simulate.h"

namespace qlathe::runtime {

/// || alpha * block - matrix || for a function, or by default the entry, against the classical
/// reference. Whatever mixes the data with its padding counts as error. A matrix too large to hold
/// is tried on random columns, and the function is then listed as sampled. Throws TooLarge if even
/// one column is too large to work out.
double block_error(BottomUp& simulation, const ir::EncodingRef& encoding, double alpha,
                   std::optional<ir::FunctionId> function = std::nullopt);

/// Allows for rounding in the simulator.
inline bool is_within_budget(double error, double budget, double alpha) {
  return error <= budget + 1e-11 * alpha;
}

/// A file states its own alpha, and a vast one must not pass any error off as rounding.
inline double believed_alpha(double alpha, double longest_column) {
  return longest_column > 0 ? std::min(alpha, 1e6 * longest_column) : alpha;
}

struct BlockDifference {
  double error = 0;
  std::uint64_t worst_input = 0;  ///< The basis state whose column is furthest off.
  bool sampled = false;           ///< Not every column was tried.
  double longest_column = 0;      ///< Of the matrix, among those tried.
};
BlockDifference block_difference(BottomUp& simulation, const ir::EncodingRef& encoding,
                                 double alpha,
                                 std::optional<ir::FunctionId> function = std::nullopt);

/// The same for the entry, applying every gate in turn, on the run that the seed draws.
BlockDifference flat_block_difference(const ir::Module& module, const ir::EncodingRef& encoding,
                                      double alpha, std::uint64_t seed,
                                      std::size_t memory_limit = default_memory_limit());

}  // namespace qlathe::runtime
