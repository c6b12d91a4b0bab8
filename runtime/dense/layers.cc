#include "runtime/dense/layers.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "runtime/dense/kernels.h"
#include "support/bits.h"

namespace qlathe::runtime::dense {
namespace {

using numerics::Matrix2;

constexpr Matrix2 kUnit{1, 0, 0, 1};
/// How many steps back a new one looks for one to join.
constexpr std::size_t kLayerReach = 16;

class LayerBuilder {
 public:
  LayerBuilder(int table_bits, Precision precision)
      : table_bits_(table_bits),
        blocks_(~low_mask(lane_qubits(precision))),
        steepest_(precision == Precision::Double ? 1e8 : 100) {
    waiting_.fill(kUnit);
  }

  void add(const Operator& op) {
    const std::vector<Complex>& entries = op.entries;
    if (std::popcount(op.qubits()) == 1) {
      return multiply(op.qubits(), op.targets == 0
                                       ? Matrix2{entries[0], 0, 0, entries[1]}
                                       : Matrix2{entries[0], entries[1], entries[2], entries[3]});
    }
    if (op.targets == 0) return add_diagonal(op);
    if (const auto factors = between_hadamards(op)) {
      for (const Operator& factor : *factors) add(factor);
      return;
    }
    settle(op.qubits());
    release_phases(op.targets);
    place_diagonals(op.targets);
    steps_.push_back({op});
  }

  Layers finish(Mask qubits, bool postpones) && {
    settle(qubits);
    release_phases(qubits);
    if (!postpones) place_diagonals(qubits);
    return {std::move(steps_), std::move(diagonals_)};
  }

 private:
  Matrix2& waiting(Mask qubit) { return waiting_[std::countr_zero(qubit)]; }

  bool fits_table(Mask qubits) const {
    return std::popcount(qubits) <= table_bits_ &&
           std::popcount(qubits & blocks_) <= kMaxTableQubits;
  }

  void multiply(Mask qubit, const Matrix2& later) {
    const Matrix2 earlier = waiting(qubit);
    for (unsigned i = 0; i < 4; ++i) {
      waiting(qubit)[i] = later[i & 2] * earlier[i & 1] + later[i | 1] * earlier[i | 2];
    }
  }

  void add_diagonal(const Operator& op) {
    settle(op.selects);
    diagonals_.push_back(op);
  }

  /// Places all of each waiting gate but a last diagonal, which commutes with the diagonals to
  /// come.
  void settle(Mask qubits) {
    for (; qubits != 0; qubits &= qubits - 1) {
      const Mask qubit = qubits & -qubits;
      const auto [a, b, c, d] = waiting(qubit);
      if (b == 0.0 && c == 0.0) continue;
      // The gate is a multiple of a unitary, and so diag(1, phase) shear diag(a, -b / tangent).
      // The phase is read from the larger of c and d, whose own is the more exact.
      const double tangent = std::abs(b) / std::abs(a);
      if (!(tangent < steepest_ && tangent > 1 / steepest_)) {
        place_diagonals(qubit);
        steps_.push_back({{qubit, 0, {a, b, c, d}}});
        waiting(qubit) = kUnit;
        continue;
      }
      diagonals_.push_back({0, qubit, {a, -b / tangent}});
      place_diagonals(qubit, Step::Shear{qubit, tangent});
      waiting(qubit) = {1, 0, 0, tangent > 1 ? c / (a * tangent) : -d * tangent / b};
    }
  }

  /// The waiting gates must be diagonal.
  void release_phases(Mask qubits) {
    for (; qubits != 0; qubits &= qubits - 1) {
      const Matrix2 gate = std::exchange(waiting(qubits), kUnit);
      if (gate != kUnit) diagonals_.push_back({0, qubits & -qubits, {gate[0], gate[3]}});
    }
  }

  /// Places the diagonals that depend on these qubits, and a shear after them.
  void place_diagonals(Mask qubits, std::optional<Step::Shear> shear = std::nullopt) {
    Operator table{0, 0, {1}};
    std::erase_if(diagonals_, [&](const Operator& diagonal) {
      if ((diagonal.selects & qubits) == 0) return false;
      if (!fits_table(table.selects | diagonal.selects)) {
        place({std::exchange(table, diagonal)});
      } else {
        table = product(diagonal, table);
      }
      return true;
    });
    if (table.selects == 0) return;
    place(shear ? Step{std::move(table), {*shear}} : Step{std::move(table)});
  }

  /// Joins the earliest step that has room, of those that it can reach.
  void place(Step step) {
    Step* home = nullptr;
    for (std::size_t back = 1; back <= std::min(steps_.size(), kLayerReach); ++back) {
      Step& earlier = steps_[steps_.size() - back];
      if ((step.op.selects & earlier.changed()) != 0) break;
      if (earlier.op.targets == 0 && fits_table(step.op.selects | earlier.op.selects) &&
          std::popcount((step.sheared() | earlier.sheared()) & blocks_) <= kMaxShears) {
        home = &earlier;
      }
      if ((step.sheared() & earlier.op.selects) != 0) break;
    }
    if (home == nullptr) return steps_.push_back(std::move(step));
    home->op = product(step.op, home->op);
    home->shears.insert(home->shears.end(), step.shears.begin(), step.shears.end());
    std::ranges::sort(home->shears, {}, &Step::Shear::qubit);
  }

  int table_bits_;
  Mask blocks_;
  /// A diagonal shrinks amplitudes by the tangents of all of its shears, which must not underflow.
  double steepest_;
  /// What is still to come, in this order: the diagonals, and then a gate on each qubit.
  std::vector<Operator> diagonals_;
  std::array<Matrix2, 64> waiting_;
  std::vector<Step> steps_;
};

}  // namespace

Mask Step::sheared() const {
  Mask qubits = 0;
  for (const Shear& shear : shears) qubits |= shear.qubit;
  return qubits;
}

Layers shear_layers(const std::vector<Operator>& operators, int table_bits, bool postpones,
                    Precision precision) {
  LayerBuilder builder(table_bits, precision);
  Mask qubits = 0;
  for (const Operator& op : operators) {
    builder.add(op);
    qubits |= op.qubits();
  }
  return std::move(builder).finish(qubits, postpones);
}

}  // namespace qlathe::runtime::dense
