#pragma once

#include "driver/pipeline.h"

namespace qlathe::driver {

/// For a lowering whose result is to be simulated. Before the phases of a long sequence are solved
/// for, it throws the TooLarge that the simulation would end in, if that is quick to foresee.
PassObserver refuse_early(const Settings& settings);

/// What one state of a program's circuit may take.
std::size_t state_memory(const Settings& settings);

}  // namespace qlathe::driver
