#include "runtime/dense/sweep.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "runtime/dense/kernels.h"
#include "runtime/sparse/aligned.h"
#include "runtime/sparse/chunks.h"
#include "support/bits.h"

namespace qlathe::runtime::dense {
namespace {

using AlignedBytes = sparse::AlignedArray<std::byte>;

/// A step's entries spread over the lanes of vectors, as run_kernel takes them.
class PlacedStep {
 public:
  /// For a tile that is in a copy, or else where it lies in the state.
  PlacedStep(const Step& step, Mask tile, bool is_copy, Precision precision)
      : lanes_(low_mask(lane_qubits(precision))), outer_selects_(step.op.selects & ~tile) {
    const Operator& op = step.op;
    const Mask sheared = step.sheared() & ~lanes_;
    const Mask inner_selects = op.selects & tile & ~lanes_ & ~sheared;
    const auto offsets = [&](Mask qubits) {
      return amplitude_bytes(precision) * (is_copy ? pack(qubits, tile) : qubits);
    };
    kernel_ = {precision,
               step.changed() & lanes_,
               offsets(step.changed() & ~lanes_),
               offsets(inner_selects),
               offsets(tile & ~lanes_ & ~op.qubits()),
               is_copy,
               !step.shears.empty()};
    std::ranges::transform(step.shears, kernel_.tangents.begin(), &Step::Shear::tangent);
    tables_per_tile_ = subset_count(inner_selects | sheared);
    table_bytes_ =
        amplitude_bytes(precision) * subset_count(lanes_ | op.targets) * subset_count(op.targets);
    std::vector<std::size_t> selections(subset_count(op.selects & ~lanes_));
    for (std::size_t table = 0; table < selections.size(); ++table) {
      selections[table] =
          pack(unpack(table, sheared) | unpack(table >> std::popcount(sheared), inner_selects) |
                   unpack(table / tables_per_tile_, outer_selects_),
               op.selects);
      bool is_identity = true;
      for (std::size_t i = 0; i < subset_count(op.selects & lanes_); ++i) {
        is_identity = is_identity && op.is_identity_at(selections[table] + i);
      }
      is_identity_.push_back(is_identity ? 1 : 0);
    }
    weights_ = sparse::allocate_aligned<std::byte>(selections.size() * table_bytes_);
    with_real(precision, [&]<class Real>(Real) {
      spread(op, selections, reinterpret_cast<Real*>(weights_.get()));
    });
  }

  void apply(Mask base, std::byte* tile, Lookahead& lookahead) const {
    const std::size_t first = pack(base, outer_selects_) * tables_per_tile_;
    run_kernel(kernel_, weights_.get() + first * table_bytes_, &is_identity_[first], tile,
               lookahead);
  }
  int rounds() const { return kernel_.rounds(); }

 private:
  /// Writes a table for each of these selecting values.
  template <class Real>
  void spread(const Operator& op, std::span<const std::size_t> selections, Real* out) const {
    const std::size_t size = subset_count(op.targets);
    const std::size_t exchanges = subset_count(op.targets & lanes_);
    const std::size_t width = lanes_ + 1;
    // The lanes' qubits are the lowest, so they are the low bits of a row and of a selecting value.
    std::array<std::size_t, 1 << kMaxLaneQubits> lane_row;
    std::array<std::size_t, 1 << kMaxLaneQubits> lane_select;
    for (Mask lane = 0; lane < width; ++lane) {
      lane_row[lane] = pack(lane, op.targets);
      lane_select[lane] = pack(lane, op.selects);
    }
    for (const std::size_t selected : selections) {
      for (std::size_t row = 0; row < size; row += exchanges) {
        for (std::size_t input = 0; input < size; ++input, out += 2 * width) {
          for (std::size_t lane = 0; lane < width; ++lane) {
            const std::size_t at = ((selected + lane_select[lane]) * size + row + lane_row[lane]);
            const Complex& entry = op.entries[at * size + (input ^ lane_row[lane])];
            out[lane] = static_cast<Real>(entry.real());
            out[width + lane] = static_cast<Real>(entry.imag());
          }
        }
      }
    }
  }

  Kernel kernel_;
  Mask lanes_;
  Mask outer_selects_;
  std::size_t tables_per_tile_;
  std::size_t table_bytes_;
  AlignedBytes weights_;
  std::vector<char> is_identity_;
};

/// A tile's runs lie powers of two apart, where they compete for a few sets of the cache, so it is
/// worked on in a copy unless it is passed over only a few times.
bool is_worth_a_copy(const Sweep& sweep, Mask occupied) {
  constexpr std::size_t kStepsWorthACopy = 4;
  const bool is_one_run = (sweep.tile & (sweep.tile + 1)) == 0;
  const auto is_wide = [](const Step& step) { return step.shears.size() > kMaxTargets; };
  // Reading a page that was never written would cost a second fault, and might split a huge one.
  return (sweep.tile & ~occupied) != 0 || std::ranges::any_of(sweep.steps, is_wide) ||
         sweep.steps.size() >= (is_one_run ? kStepsWorthACopy : 2);
}

/// A tile is named by its base: the index of its first amplitude in the state.
class SweepRunner {
 public:
  SweepRunner(const Sweep& sweep, Mask occupied, Precision precision, std::byte* amplitudes)
      : amplitudes_(amplitudes),
        size_(amplitude_bytes(precision)),
        occupied_(occupied),
        outer_(occupied & ~sweep.tile),
        copies_(is_worth_a_copy(sweep, occupied)),
        run_(std::min(kBytesBetweenGaps, size_ * power_of_two(std::countr_one(sweep.tile)))),
        scattered_(sweep.tile & ~(run_ / size_ - 1)),
        lines_(size_ * (sweep.tile & (occupied | low_mask(kRunQubits))) & -kLineBytes) {
    steps_.reserve(sweep.steps.size());
    std::size_t rounds = 0;
    for (const Step& step : sweep.steps)
      rounds += steps_.emplace_back(step, sweep.tile, copies_, precision).rounds();
    period_ =
        static_cast<std::int64_t>(rounds * size_ * subset_count(sweep.tile) / subset_count(lines_));
  }

  std::size_t tiles() const { return subset_count(outer_); }

  void run_tiles(std::size_t begin, std::size_t end) const {
    thread_local const AlignedBytes copy =
        sparse::allocate_aligned<std::byte>(with_gaps(sizeof(Complex) << kTileQubits));
    std::optional<Mask> held;
    for (; begin < end; ++begin) {
      const Mask base = unpack(begin, outer_);
      if (copies_) exchange(copy.get(), std::exchange(held, base), base);
      run_steps(base, copies_ ? copy.get() : amplitudes_ + size_ * base);
    }
    if (copies_) exchange(copy.get(), held, std::nullopt);
  }

 private:
  void run_steps(Mask base, std::byte* tile) const {
    Lookahead lookahead;
    // In place, the processor does better by itself.
    if (copies_ && base != outer_)
      lookahead = {amplitudes_ + size_ * next_subset(base, outer_), lines_, period_};
    for (const PlacedStep& step : steps_) step.apply(base, tile, lookahead);
  }

  /// Writes one tile back and reads another, in a single pass over the copy.
  void exchange(std::byte* copy, std::optional<Mask> leaving, std::optional<Mask> coming) const {
    Mask offset = 0;
    std::size_t filled = 0;
    do {
      std::byte* const part = copy + with_gaps(std::exchange(filled, filled + run_));
      if (leaving) std::copy_n(part, run_, amplitudes_ + size_ * (*leaving + offset));
      if (!coming) continue;
      if ((offset & ~occupied_) != 0) {
        std::fill_n(part, run_, std::byte{});
      } else {
        std::copy_n(amplitudes_ + size_ * (*coming + offset), run_, part);
      }
    } while ((offset = next_subset(offset, scattered_)) != 0);
  }

  std::byte* amplitudes_;
  std::size_t size_;  ///< Of an amplitude.
  Mask occupied_;
  Mask outer_;
  bool copies_;
  std::size_t run_;  ///< The bytes of a tile that lie side by side.
  Mask scattered_;   ///< The tile's qubits that pick a run.
  Mask lines_;
  std::int64_t period_ = 0;
  std::vector<PlacedStep> steps_;
};

}  // namespace

void run_sweep(const Sweep& sweep, Mask occupied, Precision precision, std::byte* amplitudes) {
  if (sweep.steps.empty()) return;
  const SweepRunner runner(sweep, occupied, precision, amplitudes);
  constexpr std::size_t kTilesPerTask = 8;
  sparse::for_chunks(runner.tiles(), std::clamp<std::size_t>(runner.tiles() / 16, 1, kTilesPerTask),
                     [&](std::size_t begin, std::size_t end) { runner.run_tiles(begin, end); });
}

}  // namespace qlathe::runtime::dense
