#pragma once

#include <cstdint>
#include <optional>

#include "passes/algebra/gate_lists.h"

namespace qlathe::passes {

/// The qubits that an operator O reaches, as gates U turn it into adjoint(U) O U.
class LightCone {
 public:
  /// Absent unless the form of O names its qubits.
  static std::optional<LightCone> of(const ir::Encoding& observable);

  /// Takes in the gates that act before all that it has seen. Returns those that matter: each of
  /// the rest commutes with the operator so far, and so cancels against its inverse.
  GateList widen(const GateList& gates);

 private:
  void add(const ir::ControlledGate& gate);

  std::uint64_t touched_ = 0;
  std::uint64_t flipped_ = 0;  ///< The operator is diagonal in every other qubit.
};

}  // namespace qlathe::passes
