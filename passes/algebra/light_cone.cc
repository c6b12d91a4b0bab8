#include "passes/algebra/light_cone.h"

#include <algorithm>
#include <ranges>

namespace qlathe::passes {
namespace {

std::uint64_t flipped_by(const ir::ControlledGate& gate) {
  const bool diagonal = gate.kind == ir::GateKind::Rz || gate.kind == ir::GateKind::Phase;
  return diagonal ? 0 : power_of_two(gate.target);
}

}  // namespace

std::optional<LightCone> LightCone::of(const ir::Encoding& observable) {
  if (ir::is_wide(observable.rows)) return std::nullopt;
  LightCone cone;
  if (const auto* sum = std::get_if<ir::PauliSum>(&observable.form)) {
    for (const ir::PauliTerm& term : sum->terms) {
      cone.touched_ |= term.x | term.z;
      cone.flipped_ |= term.x;
    }
  } else if (const auto* list = std::get_if<ir::Gates>(&observable.form)) {
    for (const ir::ControlledGate& gate : list->gates) cone.add(gate);
  } else if (const auto* placed = std::get_if<ir::Placed>(&observable.form)) {
    for (const unsigned qubit : placed->qubits) cone.touched_ |= power_of_two(qubit);
    cone.flipped_ = cone.touched_;
  } else {
    return std::nullopt;
  }
  return cone;
}

void LightCone::add(const ir::ControlledGate& gate) {
  touched_ |= gate.support();
  flipped_ |= flipped_by(gate);
}

GateList LightCone::widen(const GateList& gates) {
  GateList kept;
  for (const ir::ControlledGate& gate : gates | std::views::reverse) {
    if ((flipped_by(gate) & touched_) == 0 && (gate.support() & flipped_) == 0) continue;
    add(gate);
    kept.push_back(gate);
  }
  std::ranges::reverse(kept);
  return kept;
}

}  // namespace qlathe::passes
