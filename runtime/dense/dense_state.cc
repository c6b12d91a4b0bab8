#include "runtime/dense/dense_state.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "runtime/dense/kernels.h"
#include "runtime/dense/sweep.h"
#include "runtime/sparse/amplitude.h"
#include "runtime/sparse/chunks.h"
#include "support/bits.h"

namespace qlathe::runtime::dense {

using sparse::kChunkLanes;

DenseState::DenseState(int qubits, Precision precision)
    : qubits_(qubits),
      precision_(precision),
      lanes_(power_of_two(lane_qubits(precision))),
      pages_(stored_bytes()) {}

DenseState::DenseState(const DenseState& other) : DenseState(other.qubits_, other.precision_) {
  sparse::for_chunks(stored_bytes(), 64 * kChunkLanes, [&](std::size_t begin, std::size_t end) {
    std::copy(other.pages_.data() + begin, other.pages_.data() + end, pages_.data() + begin);
  });
}

void DenseState::apply(std::vector<Operator> operators, int qubits,
                       const std::function<void(double)>& done) {
  Mask occupied = low_mask(std::exchange(qubits_, qubits));
  pages_.grow(stored_bytes());
  Planner planner(std::move(operators), stored_qubits(), occupied, precision_);
  for (const auto total = static_cast<double>(planner.remaining()); planner.remaining() > 0;) {
    const Sweep sweep = planner.next();
    run_sweep(sweep, occupied, precision_, pages_.data());
    for (const Step& step : sweep.steps) occupied |= step.changed();
    done(static_cast<double>(sweep.covered) / total);
  }
}

std::array<double, 2> DenseState::weights(int qubit) const {
  const Mask bit = power_of_two(qubit);
  const sparse::Pair sum =
      sparse::sum_chunks(size() / 2, kChunkLanes, [&](std::size_t begin, std::size_t end) {
        sparse::Pair part{};
        for (Mask i = begin; i < end; ++i) {
          const Mask zero = i + (i & -bit);
          part += sparse::Pair{sparse::squared(at(zero)), sparse::squared(at(zero + bit))};
        }
        return part;
      });
  return {sum[0], sum[1]};
}

void DenseState::remove(int qubit, bool value, double factor) {
  const Mask bit = power_of_two(qubit);
  const Mask kept = value ? bit : 0;
  const Mask top = size() / 2;
  const bool is_top = bit == top;
  sparse::for_chunks(is_top ? top : top / 2, kChunkLanes, [&](std::size_t begin, std::size_t end) {
    for (Mask i = begin; i < end; ++i) {
      const Mask zero = i + (i & -bit);
      set(zero, factor * at(zero + kept));
      if (!is_top) {
        set(zero + bit, factor * at(zero + kept + top));
        set(zero + bit + top, 0);
      }
      set(zero + top, 0);
    }
  });
  --qubits_;
}

std::vector<Mask> DenseState::locate(std::span<const double> draws) const {
  const std::size_t stored = power_of_two(stored_qubits());
  const std::size_t piece = std::min<std::size_t>(stored, 256);
  const std::size_t piece_bytes = piece * amplitude_bytes(precision_);
  std::vector<double> ends(stored / piece);
  sparse::for_chunks(ends.size(), kChunkLanes / piece, [&](std::size_t begin, std::size_t end) {
    for (; begin < end; ++begin)
      ends[begin] = sum_of_squares(precision_, {pages_.data() + begin * piece_bytes, piece_bytes});
  });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());

  std::vector<Mask> indices;
  Mask next = 0;  // The first index that `below` leaves out.
  Mask last = 0;  // The last before it with any weight.
  double below = 0;
  for (const double draw : draws) {
    const double wanted = std::min(draw * ends.back(), std::nextafter(ends.back(), 0));
    const std::size_t found = std::ranges::upper_bound(ends, wanted) - ends.begin();
    if (next <= found * piece) {
      next = found * piece;
      below = found == 0 ? 0 : ends[found - 1];
    }
    for (; below <= wanted && next < (found + 1) * piece; ++next) {
      const double weight = sparse::squared(at(next));
      below += weight;
      if (weight > 0) last = next;
    }
    indices.push_back(last);
  }
  return indices;
}

}  // namespace qlathe::runtime::dense
