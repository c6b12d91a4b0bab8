#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/module.h"
#include "runtime/bottom_up/simulation.h"

namespace qlathe::runtime {

struct Finding {
  /// Of an export: the error of its block. Of a readout: the error that its shots stay within, as
  /// often as the confidence says.
  double measured = 0;
  double budget = 0;
  std::uint64_t shots = 0;  ///< 0 for an export.
  std::uint64_t misses = 0;
  std::uint64_t drawn_runs = 0;  ///< Of a flat export whose outcomes had to be drawn.
  std::vector<std::string> sampled_functions;
};

/// Checks that a circuit, at any level of lowering, meets a goal. It need not have been compiled
/// from it. Throws CheckFailure if it does not, naming the first function at fault if the circuit
/// has a plan; throws TooLarge if that cannot be decided.
Finding check_against_goal(const ir::Module& circuit, const ir::Goal& goal, std::uint64_t seed,
                           std::size_t memory_limit = kBottomUpMemory);

}  // namespace qlathe::runtime
