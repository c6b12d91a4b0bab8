#pragma once

#include <map>
#include <random>
#include <set>

#include "numerics/linear_algebra.h"
#include "runtime/bottom_up/catalyst.h"
#include "runtime/bottom_up/promises.h"
#include "runtime/bottom_up/simulation.h"
#include "runtime/bottom_up/subspace.h"

namespace qlathe::runtime::bottom_up {

/// A block as left diag(values) right^dagger, on the subspace that a program reaches. If the
/// encoding is its own inverse, the values are eigenvalues and both factors are `right`.
struct Spectrum {
  Basis inputs;
  Basis outputs;
  numerics::Svd factors;
};

/// What the simulations of one module share, and keep from one shot to the next.
struct Context {
  explicit Context(const ir::Module& module, Proofs* earlier = nullptr)
      : analysis(module),
        proofs(module, earlier),
        promises(analysis, proofs),
        catalyst(analysis.catalyst_wires()) {}

  /// Counts `operations` on this many lanes, and throws TooLarge if the total would take minutes.
  void spend(double operations, std::size_t lanes);
  /// The same check, for work that will be counted as it is done.
  void foresee(double operations, std::size_t lanes) const;

  Analysis analysis;
  ModuleProofs proofs;
  Promises promises;
  Catalyst catalyst;
  std::mt19937_64 random;
  std::size_t memory_limit = kBottomUpMemory;
  double seconds = 0;     ///< As estimated from the work, so that it is the same on every run.
  double likelihood = 1;  ///< Of the measurements in the running walk.
  std::vector<WalkOutcome> walks;  ///< Of the last shot.
  std::set<ir::FunctionId> idle_when_off;
  std::set<ir::FunctionId> idle_sequences;
  std::set<ir::FunctionId> reflections;
  std::set<ir::FunctionId> tallies;
  /// By the function that claims a Shortcut.
  std::map<ir::FunctionId, Spectrum> spectra;
  std::map<ir::FunctionId, SubspaceMap> sequences;
};

}  // namespace qlathe::runtime::bottom_up
