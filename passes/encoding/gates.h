#pragma once

#include <unordered_set>
#include <vector>

#include "passes/constructions/construction.h"

namespace qlathe::passes {

/// X gates on the bits of the index. Alpha is 1, with no error and no signal qubit.
Constructions constructions(const ir::BasisState& form, const ir::EncodingRef& encoding,
                            const Options& options);

/// The gates in turn, with alpha 1 and no signal qubit. Under a control, pairs of gates that would
/// cancel if the rest were left out go without it.
Constructions constructions(const ir::Gates& form, const ir::EncodingRef& encoding,
                            const Options& options);

/// The method for gates that synthesises each rotation, and needs no phase gradient. It cannot be
/// controlled.
constexpr const char* kUncontrolledMethod = "synthesis";

/// The method for gates that reads each free angle from a table, or the qubits of a string of Z
/// gates. Its forecast and its gates are the same for every table. Only make_tabled_plan chooses
/// it.
constexpr const char* kTabledMethod = "angle_table";

/// Whether the gate's angle is one that Clifford+T gates cannot give exactly.
bool has_free_angle(const ir::ControlledGate& gate);
/// Whether the gates are nothing but Z gates.
bool is_z_string(const ir::Gates& form);
/// The one row of that table.
std::vector<std::uint64_t> angle_words(const ir::Gates& form, unsigned bits);

/// The encodings below `root` that no construction controls, if `root` itself has no control.
std::unordered_set<const ir::Encoding*> never_controlled(const ir::EncodingRef& root);

// Each acts on `target` where `flag` is 1 or absent.
void write_y(ir::Builder& b, std::optional<ir::Qubit> flag, ir::Qubit target);
void write_hadamard(ir::Builder& b, std::optional<ir::Qubit> flag, ir::Qubit target);
/// Rx, Ry or Rz. Half of the angle is rounded to `bits`.
void write_rotation(ir::Builder& b, ir::GateKind kind, std::optional<ir::Qubit> flag,
                    ir::Qubit target, double angle, unsigned bits);

}  // namespace qlathe::passes
