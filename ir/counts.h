#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/module.h"

namespace qlathe::ir {

using BigCount = mpz_class;

/// Operations executed, with loops multiplied out. A gate under a condition on a measurement
/// counts in full; one under a condition on a table counts when the table makes it run.
struct GateCounts {
  BigCount t_worst;  ///< An And or CCX that is not yet lowered counts as 4.
  /// How many fewer T gates run on average. A measurement has its true odds in a function that
  /// t_over_outcomes can follow, and is a fair coin elsewhere.
  double t_skipped = 0;
  BigCount clifford;
  BigCount measurements;
  BigCount resets;
  /// What is not yet Clifford+T, by the name of its gate or high-level operation.
  std::map<std::string, BigCount> pending;
  /// A table that was not worked out was taken at its worst.
  bool clifford_is_bound = false;
  /// A While was counted as one iteration, so no figure here is a worst case.
  bool per_iteration = false;

  double t_mean() const { return t_worst.get_d() - t_skipped; }
  void add(const GateCounts& other, const BigCount& times);
};

struct FunctionCounts {
  FunctionId function{};
  BigCount calls;
  std::uint64_t qubits = 0;
  GateCounts per_call;  ///< With all that it calls, and its parameters at their worst.
};

struct CircuitCounts {
  std::uint64_t qubits = 0;
  GateCounts gates;
  std::vector<FunctionCounts> functions;  ///< Callers first.
};

/// How often the block that `op` opens runs. A condition or a While counts as once.
double turns_of(const Module& module, const Op& op);

/// Takes time in proportion to the size of the module, not to the gates that it runs. Functions
/// that are still an AdjointOf count as pending: call mirror_adjoints first.
CircuitCounts count_gates(const Module& module);

}  // namespace qlathe::ir
