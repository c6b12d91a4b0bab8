#pragma once

#include <cstddef>
#include <vector>

#include "runtime/dense/precision.h"
#include "runtime/flat/gate_list.h"

namespace qlathe::runtime::flat {

/// Foresees how large a state will grow. A wire is taken to double it from its first gate that
/// branches until it is measured, or until its branching gates have paired off like brackets, as
/// those of a circuit and its mirror image do. This is no bound: see outgrows().
class GrowthForecast {
 public:
  GrowthForecast(std::size_t wires, Precision precision)
      : precision_(precision), unpaired_(wires) {}

  /// Takes in the gates that are about to run.
  void read(const GateList& list);
  void collapse(Wire wire);

  /// The doublings at the highest point from this gate of the list on.
  int peak_from(std::size_t gate) const;
  /// Whether a state that holds this many bytes by this gate is large, has so far grown at least as
  /// fast as was foreseen, and is foreseen to pass the limit.
  bool outgrows(std::size_t gate, std::size_t bytes, std::size_t limit) const;

 private:
  Precision precision_;
  std::vector<std::vector<float>> unpaired_;  ///< By wire: how much each gate leaves in place.
  int doublings_ = 0;
  std::vector<int> after_gate_;
};

}  // namespace qlathe::runtime::flat
