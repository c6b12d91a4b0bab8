#include "runtime/dense/kernels.h"

#include <span>

#include "support/bits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/dense/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace qlathe::runtime::dense {
namespace HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr std::size_t kLanes = hn::MaxLanes(kTag);

int lane_qubits_simd() { return std::countr_zero(kLanes); }

HWY_INLINE auto lanes_exchanged_by(Mask flipped) {
  std::int64_t lanes[kLanes];
  for (std::size_t lane = 0; lane < kLanes; ++lane) lanes[lane] = lane ^ flipped;
  return hn::SetTableIndices(kTag, lanes);
}
using LaneOrder = decltype(lanes_exchanged_by(0));

/// Takes `Blocks` blocks at a time, each in `Exchanges` orders of its lanes.
template <std::size_t Blocks, std::size_t Exchanges>
HWY_NOINLINE void multiply_blocks(const Kernel& kernel, const double* HWY_RESTRICT weights,
                                  const char* is_identity, double* HWY_RESTRICT tile,
                                  Lookahead& lookahead) {
  constexpr std::size_t kInputs = Blocks * Exchanges;
  std::size_t offsets[Blocks];
  for (std::size_t i = 0; i < Blocks; ++i) offsets[i] = kernel.place(unpack(i, kernel.targets));
  LaneOrder orders[Exchanges];
  for (std::size_t i = 1; i < Exchanges; ++i)
    orders[i] = lanes_exchanged_by(unpack(i, kernel.lane_targets));

  Lookahead ahead = lookahead;
  const Mask others = kernel.others;
  Mask selected = 0;
  do {
    Mask rest = 0;
    if (*is_identity++ == 0) {
      do {
        double* const first = tile + kernel.place(selected + rest);
        Vector real[kInputs];
        Vector imag[kInputs];
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kInputs; ++i) {
          const std::size_t exchange = i % Exchanges;
          if (exchange == 0) {
            real[i] = hn::Load(kTag, first + offsets[i / Exchanges]);
            imag[i] = hn::Load(kTag, first + offsets[i / Exchanges] + kLanes);
          } else {
            real[i] = hn::TableLookupLanes(real[i - exchange], orders[exchange]);
            imag[i] = hn::TableLookupLanes(imag[i - exchange], orders[exchange]);
          }
        }
#pragma GCC unroll 8
        for (std::size_t out = 0; out < Blocks; ++out) {
          const double* row = weights + 2 * kLanes * kInputs * out;
          Vector sum_real = hn::Mul(hn::Load(kTag, row), real[0]);
          Vector sum_imag = hn::Mul(hn::Load(kTag, row), imag[0]);
#pragma GCC unroll 8
          for (std::size_t i = 0; i < kInputs; ++i, row += 2 * kLanes) {
            if (i > 0) {
              sum_real = hn::MulAdd(hn::Load(kTag, row), real[i], sum_real);
              sum_imag = hn::MulAdd(hn::Load(kTag, row), imag[i], sum_imag);
            }
            sum_real = hn::NegMulAdd(hn::Load(kTag, row + kLanes), imag[i], sum_real);
            sum_imag = hn::MulAdd(hn::Load(kTag, row + kLanes), real[i], sum_imag);
          }
          hn::Store(sum_real, kTag, first + offsets[out]);
          hn::Store(sum_imag, kTag, first + offsets[out] + kLanes);
        }
        ahead.advance(2 * kLanes * Blocks);
      } while ((rest = next_subset(rest, others)) != 0);
    }
    weights += 2 * kLanes * kInputs * Blocks;
  } while ((selected = next_subset(selected, kernel.selects)) != 0);
  lookahead = ahead;
}

/// The shears on the qubits that pick a lane.
class LaneShears {
 public:
  explicit LaneShears(const Kernel& kernel) : count_(std::popcount(kernel.lane_targets)) {
    for (int k = 0; k < count_; ++k) {
      const Mask qubit = unpack(Mask{1} << k, kernel.lane_targets);
      orders_[k] = lanes_exchanged_by(qubit);
      double signed_tangents[kLanes];
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        signed_tangents[lane] = (lane & qubit) != 0 ? kernel.tangents[k] : -kernel.tangents[k];
      }
      tangents_[k] = hn::LoadU(kTag, signed_tangents);
    }
  }

  int count() const { return count_; }

  template <std::size_t Count>
  HWY_INLINE void apply(Vector (&parts)[Count]) const {
    for (int k = 0; k < count_; ++k) {
#pragma GCC unroll 16
      for (Vector& part : parts) {
        part = hn::MulAdd(tangents_[k], hn::TableLookupLanes(part, orders_[k]), part);
      }
    }
  }

 private:
  int count_;
  LaneOrder orders_[kMaxTargets];
  Vector tangents_[kMaxTargets];
};

template <std::size_t Count>
HWY_INLINE void multiply_by_diagonal(const double* weights, Vector (&parts)[Count]) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Count; i += 2) {
    const Vector real = parts[i];
    const Vector cosine = hn::Load(kTag, weights + kLanes * i);
    const Vector sine = hn::Load(kTag, weights + kLanes * i + kLanes);
    parts[i] = hn::NegMulAdd(sine, parts[i + 1], hn::Mul(cosine, real));
    parts[i + 1] = hn::MulAdd(sine, real, hn::Mul(cosine, parts[i + 1]));
  }
}

/// The offsets of the subsets of a few qubits.
struct Offsets {
  Offsets(const Kernel& kernel, Mask qubits) : count(subset_count(qubits)) {
    for (std::size_t i = 0; i < count; ++i) at[i] = kernel.place(unpack(i, qubits));
  }

  std::size_t count;
  std::size_t at[1 << kMaxTargets];
};

/// As many shears on blocks as work in registers together, at each of a few starts.
struct Round {
  const Offsets& blocks;
  const Offsets& starts;
  const double* tangents;
  /// The first round also has these, and a diagonal whose weights move on by this for each start.
  const LaneShears* lanes = nullptr;
  std::size_t stride = 0;
};

/// Kept apart from its caller, since it needs every register.
template <int Shears, bool IsFirst>
HWY_NOINLINE void run_round(const Round& round, const double* weights, double* group) {
  constexpr std::size_t kParts = std::size_t{2} << Shears;
  Vector tangents[kMaxTargets];
  for (int k = 0; k < Shears; ++k) tangents[k] = hn::Set(kTag, round.tangents[k]);
  const std::size_t* const blocks = round.blocks.at;
  for (const std::size_t start : std::span(round.starts.at, round.starts.count)) {
    double* places[kParts / 2];
    Vector parts[kParts];  // Real and imaginary in turn, which a shear treats alike.
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kParts; ++i) {
      if (i % 2 == 0) places[i / 2] = group + start + (i == 0 ? 0 : blocks[i / 2]);
      parts[i] = hn::Load(kTag, places[i / 2] + i % 2 * kLanes);
    }
    if constexpr (IsFirst) {
      multiply_by_diagonal(weights, parts);
      weights += round.stride;
      round.lanes->apply(parts);
    }
    // The real parts are stored while the imaginary ones are worked on.
#pragma GCC unroll 2
    for (std::size_t part = 0; part < 2; ++part) {
#pragma GCC unroll 3
      for (int k = 0; k < Shears; ++k) {
#pragma GCC unroll 8
        for (std::size_t i = part; i < kParts; i += 2) {
          if ((i & (2U << k)) != 0) continue;
          const Vector zero = parts[i];
          parts[i] = hn::NegMulAdd(tangents[k], parts[i + (2U << k)], zero);
          parts[i + (2U << k)] = hn::MulAdd(tangents[k], zero, parts[i + (2U << k)]);
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = part; i < kParts; i += 2)
        hn::Store(parts[i], kTag, places[i / 2] + part * kLanes);
    }
  }
}

/// A second round finds its blocks in the level 1 cache, and shares the first one's diagonal.
void shear_blocks(const Kernel& kernel, const double* weights, double* tile, Lookahead& lookahead) {
  static constexpr std::array kFirstRounds{run_round<0, true>, run_round<1, true>,
                                           run_round<2, true>, run_round<3, true>};
  const int shears = std::popcount(kernel.targets);
  const int later = kernel.rounds() > 1 ? shears / 2 : 0;
  const Mask first_targets = unpack(low_mask(shears - later), kernel.targets);
  const Mask starts =
      later > 0 ? kernel.targets & ~first_targets : unpack(low_mask(kMaxTargets), kernel.others);
  const Offsets low(kernel, first_targets);
  const Offsets high(kernel, starts);
  const LaneShears lanes(kernel);
  const double* const tangents = &kernel.tangents[lanes.count()];
  const Round first{low, high, tangents, &lanes, later > 0 ? 2 * kLanes * low.count : 0};
  const Round second{high, low, tangents + shears - later};
  const auto doubles = static_cast<std::int64_t>(2 * kLanes * low.count * high.count);

  Mask selected = 0;
  do {
    Mask rest = 0;
    do {
      double* const group = tile + kernel.place(selected + rest);
      lookahead.advance(doubles);
      kFirstRounds[shears - later](first, weights, group);
      if (later == 0) continue;
      lookahead.advance(doubles);
      (later == 2 ? run_round<2, false> : run_round<3, false>)(second, nullptr, group);
    } while ((rest = next_subset(rest, kernel.others & ~starts)) != 0);
    weights += 2 * kLanes << shears;
  } while ((selected = next_subset(selected, kernel.selects)) != 0);
}

/// Finds the instance that fits the kernel, from this one on.
template <std::size_t Blocks = 1, std::size_t Exchanges = 1>
HWY_INLINE void pick_product(const Kernel& kernel, const double* weights, const char* is_identity,
                             double* tile, Lookahead& lookahead) {
  if constexpr (Blocks * Exchanges <= 1 << kMaxTargets && Exchanges <= kLanes) {
    if (subset_count(kernel.targets) > Blocks) {
      if constexpr (Exchanges == 1)
        pick_product<2 * Blocks, 1>(kernel, weights, is_identity, tile, lookahead);
    } else if (subset_count(kernel.lane_targets) > Exchanges) {
      pick_product<Blocks, 2 * Exchanges>(kernel, weights, is_identity, tile, lookahead);
    } else {
      multiply_blocks<Blocks, Exchanges>(kernel, weights, is_identity, tile, lookahead);
    }
  }
}

void run_kernel_simd(const Kernel& kernel, const double* weights, const char* is_identity,
                     double* tile, Lookahead& lookahead) {
  if (kernel.is_sheared) return shear_blocks(kernel, weights, tile, lookahead);
  pick_product(kernel, weights, is_identity, tile, lookahead);
}

double sum_of_squares_simd(const double* values, std::size_t count) {
  Vector sum = hn::Zero(kTag);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Vector value = hn::Load(kTag, values + i);
    sum = hn::MulAdd(value, value, sum);
  }
  return hn::GetLane(hn::SumOfLanes(kTag, sum));
}

}  // namespace
}  // namespace HWY_NAMESPACE
}  // namespace qlathe::runtime::dense
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qlathe::runtime::dense {

HWY_EXPORT(lane_qubits_simd);
HWY_EXPORT(run_kernel_simd);
HWY_EXPORT(sum_of_squares_simd);

int lane_qubits() { return HWY_DYNAMIC_DISPATCH(lane_qubits_simd)(); }

void run_kernel(const Kernel& kernel, const double* weights, const char* is_identity, double* tile,
                Lookahead& lookahead) {
  HWY_DYNAMIC_DISPATCH(run_kernel_simd)(kernel, weights, is_identity, tile, lookahead);
}

double sum_of_squares(const double* values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(sum_of_squares_simd)(values, count);
}

}  // namespace qlathe::runtime::dense
#endif
