#pragma once

#include <vector>

#include "runtime/dense/operator.h"

/// Finds the units in which operators are best ordered into sweeps.
namespace qlathe::runtime::dense {

/// A product of neighbouring operators.
struct Joined : Operator {
  std::vector<Operator> parts;  ///< Its factors in order, if they are worth keeping.
};

/// Multiplies together neighbours on the same two qubits, or on those of one of them. This finds
/// again the gates that the IR spells with CX and one-qubit gates.
std::vector<Joined> join_neighbours(std::vector<Operator> singles, bool keeps_parts);

/// Takes apart each product that holds just one two-qubit gate, and makes that gate diagonal where
/// its neighbours can absorb the difference. A diagonal needs no place in a tile, so a sweep then
/// reaches further. The operators must have their parts.
std::vector<Joined> loosen(std::vector<Joined> operators);

}  // namespace qlathe::runtime::dense
