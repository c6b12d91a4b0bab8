#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"

namespace qlathe::ir {

/// A circuit that picks qubits or data by an index known only at run time has a last output of this
/// name. It is 0, or the line of the source on which such an index was not valid.
constexpr std::string_view kInvalidIndexOutput = "invalid_index_line";

/// Module::outputs or, if there are none, one output for each result of the entry, by its name.
std::vector<Output> outputs_of(const Module& module);

/// One shot as Qiskit prints it: the last output first, a space between outputs, and the highest
/// bit of a register first. Numbers are decimal. `results` holds the entry's results, in order.
std::string format_shot(std::span<const Output> outputs, std::span<const Value> results);

}  // namespace qlathe::ir
