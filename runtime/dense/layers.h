#pragma once

#include <vector>

#include "runtime/dense/operator.h"
#include "runtime/dense/precision.h"

namespace qlathe::runtime::dense {

/// One pass over a tile: an operator and then, if it is diagonal, perhaps some shears.
struct Step {
  /// The matrix [[1, -tangent], [tangent, 1]] on a qubit that the operator selects by: a real
  /// rotation without its scale, which takes a quarter of the arithmetic of a general gate.
  struct Shear {
    Mask qubit = 0;
    double tangent = 0;
  };

  Operator op;
  std::vector<Shear> shears;  ///< By rising qubit.

  Mask sheared() const;
  Mask changed() const { return op.targets | sheared(); }
};

/// A larger table would not stay in cache.
constexpr int kMaxTableQubits = 8;

struct Layers {
  std::vector<Step> steps;
  std::vector<Operator> postponed;  ///< Diagonals that follow them.
};

/// The same product as steps in which each one-qubit gate is a shear between diagonals, and each
/// controlled X is a diagonal between Hadamard gates. The diagonals join into tables of at most
/// `table_bits` qubits. If `postpones`, the last are left to join those of later shears.
Layers shear_layers(const std::vector<Operator>& operators, int table_bits, bool postpones,
                    Precision precision);

}  // namespace qlathe::runtime::dense
