#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/dense/operator.h"
#include "runtime/flat/engine.h"

/// Turns gates into the dense engine's operators, and foresees what they cost either engine.
namespace qlathe::runtime::flat {

// Rough times in nanoseconds, for each basis state that the sparse engine holds.
constexpr double kSparseToggle = 0.005;
constexpr double kSparseDiagonal = 1.5;
constexpr double kSparsePairing = 8;

/// Where a dense state keeps each wire. A wire that is 0 or 1 throughout takes no qubit of it.
struct Layout {
  struct Place {
    int qubit = -1;
    /// The wire's value is its qubit's, or 0 if it has none, XORed with this.
    bool is_flipped = false;

    bool is_constant() const { return qubit < 0; }
  };

  std::vector<Place> places;  ///< By wire.
  int qubits = 0;
};

/// The next gates, up to a point at which the choice of engine should be made again.
struct Stretch {
  std::size_t gates = 0;
  std::vector<dense::Operator> operators;
  Complex scale = 1;
  /// A kRequireZero comes next that the layout alone does not satisfy.
  bool ends_at_promise = false;

  double dense_nanoseconds = 0;
  /// For each basis state that is held at the start.
  double sparse_nanoseconds = 0;
  /// At some point the state holds at least 2^this times as many basis states as at the start.
  int sure_doublings = 0;
};

/// Moves `layout` past the stretch. Lists operators only if asked, and only while a Mask holds
/// them.
Stretch plan_stretch(const GateList& list, std::span<const Gate> gates, Layout& layout,
                     bool lists_operators);

/// The time to move this many basis states from one engine to the other.
double switch_nanoseconds(double basis_states, int qubits);

inline double dense_bytes(int qubits, Precision precision) {
  return std::ldexp(amplitude_bytes(precision), qubits);
}

}  // namespace qlathe::runtime::flat
