#pragma once

#include <optional>

#include "runtime/equivalence/ensemble.h"

namespace qlathe::runtime::equivalence {

Superposition normalised(Superposition state);
Complex random_phase(flat::Random& random);

/// The side run backwards. Nothing if it measures or computes before its ending.
std::optional<Side> reversed(const Side& side);

/// Climbs towards the input on which two circuits are furthest apart. The difference of their
/// outputs, less the phases that nobody can see, is run backwards through the reference and added
/// to the input. That favours the states on which they differ most, as in the power method.
class Ascent {
 public:
  struct Runners {
    SideRunner& reference;
    SideRunner& other;
    SideRunner& backwards;  ///< Of the reference.
    flat::Random& random;
  };

  Ascent(const Sides& sides, Runners runners, Superposition start);

  /// Moves on from the last input, if there was one. Returns the length of the difference on the
  /// new one, which is about its distance or more.
  double step(Allowance& allowance);
  const Superposition& input() const { return input_; }
  /// How many basis states the input and its difference span, at least.
  std::size_t breadth() const { return std::max(input_.size(), difference_.size()); }

 private:
  Runners runners_;
  BasisState free_bits_;      ///< The others must be 0 in an input.
  BasisState measured_bits_;  ///< Each of their values may have a phase of its own.
  Superposition input_;
  Superposition difference_;
  int steps_ = 0;
};

}  // namespace qlathe::runtime::equivalence
