#pragma once

#include "ir/module.h"

namespace qlathe::runtime {

/// Runs a circuit that was compiled for counts only, with each unsolved table cut to one row. That
/// reaches the basis states of the whole, so it throws TooLarge if those are too many. It checks
/// nothing.
void rehearse(ir::Module module, std::size_t memory_limit);

}  // namespace qlathe::runtime
