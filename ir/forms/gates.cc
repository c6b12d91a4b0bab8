#include "ir/forms/gates.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "ir/encoding.h"
#include "support/error.h"

namespace qlathe::ir {
namespace {

/// Within one period. Sine and cosine reduce a large angle exactly, and a remainder would not.
double reduced_angle(GateKind kind, double angle) {
  const double scale = kind == GateKind::Phase ? 1 : 2;
  if (std::abs(angle) <= scale * std::numbers::pi) return angle;
  return scale * std::arg(std::polar(1.0, angle / scale));
}

void append_gate(std::vector<ControlledGate>& list, ControlledGate gate) {
  if (!list.empty() && list.back().kind == gate.kind && list.back().controls == gate.controls &&
      list.back().target == gate.target) {
    gate.angle = reduced_angle(gate.kind, gate.angle + list.back().angle);
    list.pop_back();
    if (!gate.has_angle()) return;
  }
  if (!gate.has_angle() || gate.angle != 0) list.push_back(gate);
}

bool is_real_gate(const ControlledGate& gate) {
  if (gate.kind == GateKind::Phase) return gate.flips_sign();
  return gate.kind == GateKind::X || gate.kind == GateKind::H || gate.kind == GateKind::Ry;
}

}  // namespace

bool ControlledGate::flips_sign() const {
  return kind == GateKind::Phase && std::abs(angle) == std::numbers::pi;
}

Gates Gates::inverse() const {
  Gates result{{gates.rbegin(), gates.rend()}};
  for (ControlledGate& gate : result.gates) gate = gate.inverse();
  return result;
}

EncodingRef from_gates(const std::vector<ControlledGate>& gates, unsigned qubits) {
  if (qubits > kMaxSystemQubits) {
    throw InputError(fmt::format("an encoding cannot act on {} qubits", qubits),
                     fmt::format("use at most {}", kMaxSystemQubits));
  }
  Gates form;
  form.gates.reserve(gates.size());
  double global_phase = 0;
  for (ControlledGate gate : gates) {
    if (!std::isfinite(gate.angle)) {
      throw InputError("the angle of a gate is NaN or infinite", "give a finite angle in radians");
    }
    if (gate.kind == GateKind::Phase) {
      gate.target = 0;
    } else if (gate.target >= qubits || bit_of(gate.controls, gate.target)) {
      throw InputError(fmt::format("a gate cannot have the target {}", gate.target),
                       "choose one of the encoding's qubits that is not a control");
    }
    if (gate.controls > low_mask(qubits)) {
      throw InputError("a gate has a control outside its encoding", "give it more qubits");
    }
    gate.angle = gate.has_angle() ? reduced_angle(gate.kind, gate.angle) : 0;
    if (gate.support() == 0) {
      global_phase = reduced_angle(gate.kind, global_phase + gate.angle);
    } else {
      append_gate(form.gates, gate);
    }
  }
  append_gate(form.gates, {.kind = GateKind::Phase, .angle = global_phase});
  const bool real = std::ranges::all_of(form.gates, is_real_gate);
  return share({std::move(form), power_of_two(qubits), power_of_two(qubits), real});
}

}  // namespace qlathe::ir
