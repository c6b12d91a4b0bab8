#pragma once

#include <optional>
#include <vector>

#include "runtime/equivalence/sides.h"

namespace qlathe::runtime::equivalence {

struct ProofAttempt {
  /// A bound of at most the allowed error, if there is a proof.
  std::optional<double> error;
  /// Otherwise, basis states of the data qubits that are worth testing.
  std::vector<BasisState> suspects;
};

/// Writes the reference's inverse, followed by the other circuit, as a sum over paths, and tries to
/// reduce it to the identity. That needs a reference that measures only in its ending;
/// with any other there are only suspects.
ProofAttempt prove_by_path_sum(const Sides& sides, double error, const EquivalenceOptions& options);

}  // namespace qlathe::runtime::equivalence
