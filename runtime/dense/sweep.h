#pragma once

#include <cstddef>

#include "runtime/dense/plan.h"

namespace qlathe::runtime::dense {

/// Applies a sweep to a state laid out as kernels.h says, on all threads. Qubits outside `occupied`
/// are 0, so the amplitudes in which they are 1 need not be read.
void run_sweep(const Sweep& sweep, Mask occupied, Precision precision, std::byte* amplitudes);

}  // namespace qlathe::runtime::dense
