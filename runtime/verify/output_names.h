#pragma once

#include "ir/module.h"

/// Results are checked by position, and users read them by name. These throw CheckFailure where the
/// two disagree.
namespace qlathe::runtime {

/// A name that ends in _re or _im, or in the number of an entry, must stand in that place.
void check_output_names(const ir::Module& circuit, const ir::Estimate& goal);
/// The first output is `index`, with a bit for each qubit of the vector. `rejected` follows.
void check_output_names(const ir::Module& circuit, const ir::Sample& goal);

}  // namespace qlathe::runtime
