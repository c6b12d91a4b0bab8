#pragma once

#include <optional>

#include "runtime/equivalence/ensemble.h"

namespace qlathe::runtime::equivalence {

Superposition normalised(Superposition state);

/// The side run backwards. Nothing if it measures or computes.
std::optional<Side> reversed(const Side& side);

/// Climbs towards the input on which two unitary circuits are furthest apart. With U for one
/// followed by the other's inverse, the part of U x that is not along x is as long as the distance
/// on x. Adding its direction to x favours the eigenvectors of U whose phases lie furthest out.
class Ascent {
 public:
  Ascent(SideRunner& forwards, SideRunner& backwards, BasisState free_bits, Superposition start)
      : forwards_(forwards),
        backwards_(backwards),
        free_bits_(std::move(free_bits)),
        input_(std::move(start)) {}

  /// Moves on from the last input, if there was one. Returns the distance on the new one.
  double step(Allowance& allowance);
  const Superposition& input() const { return input_; }
  /// How many basis states the input and its difference span, at least.
  std::size_t breadth() const { return std::max(input_.size(), difference_.size()); }

 private:
  SideRunner& forwards_;
  SideRunner& backwards_;
  BasisState free_bits_;  ///< The others must be 0 in an input.
  Superposition input_;
  Superposition difference_;
};

}  // namespace qlathe::runtime::equivalence
