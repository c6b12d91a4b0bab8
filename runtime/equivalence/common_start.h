#pragma once

#include "runtime/equivalence/sides.h"
#include "runtime/flat/gate_list.h"

namespace qlathe::runtime::equivalence {

struct SideGates {
  const Side& side;
  flat::GateList& list;
};

/// Takes out of both lists the gates on data qubits that both start with, in any order that
/// disjoint gates allow. One's inverse followed by the other stays the same operator.
void cancel_common_start(SideGates first, SideGates second);

}  // namespace qlathe::runtime::equivalence
