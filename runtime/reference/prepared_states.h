#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "ir/encoding.h"

/// The states that lists of gates prepare. Readouts in a loop share most of this work, so each
/// thread remembers some of it. No result depends on what was remembered.
namespace qlathe::runtime {

using Amplitudes = std::vector<ir::Complex>;

void apply_to_vector(const ir::ControlledGate& gate, Amplitudes& vector);
/// adjoint(left) @ right.
ir::Complex inner_product(const Amplitudes& left, const Amplitudes& right);

/// Gates, applied in turn to a basis state.
struct Preparation {
  unsigned qubits = 0;
  std::uint64_t start = 0;
  std::vector<ir::ControlledGate> gates;

  /// Absent unless the column is a product of lists of gates and a basis state.
  static std::optional<Preparation> of(const ir::Encoding& column);

  /// Takes in what acts next. Returns false unless that is a list of gates, or the adjoint of one.
  bool extend(const ir::Encoding& unitary);
  /// Drops the gates and qubits that cannot move the expectation of `observable`, and numbers the
  /// qubits of both afresh.
  void narrow_to(ir::PauliSum& observable);
  /// The gates on these qubits, numbered afresh; none may join them to others. The global phase
  /// goes with the lowest qubit.
  Preparation on_only(std::uint64_t mask) const;
  /// About how many amplitudes working it out has to touch.
  double work() const;
  bool operator==(const Preparation&) const = default;
};

/// The masks of the groups of qubits that no gate of either joins to one another.
std::vector<std::uint64_t> separate_groups(const Preparation& one, const Preparation& other);

/// Resumes from where the gates part from those of the call before, as parameter shifts do.
Amplitudes prepare(const Preparation& preparation);
/// The same, but the state is kept: a kernel matrix uses each in a whole row of readouts.
std::shared_ptr<const Amplitudes> prepare_and_keep(Preparation preparation);

}  // namespace qlathe::runtime
