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
template <class Real>
using Tag = hn::CappedTag<Real, kLineBytes / sizeof(Real)>;
template <class Real>
using Vector = hn::Vec<Tag<Real>>;
template <class Real>
constexpr std::size_t kLanes = hn::MaxLanes(Tag<Real>());
template <class Real>
constexpr std::size_t kVectorBytes = kLanes<Real> * sizeof(Real);
template <class Real>
constexpr std::size_t kBlockBytes = 2 * kVectorBytes<Real>;

template <class Real>
HWY_INLINE Vector<Real> load(const std::byte* from) {
  return hn::Load(Tag<Real>(), reinterpret_cast<const Real*>(from));
}

template <class Real>
HWY_INLINE void store(Vector<Real> vector, std::byte* to) {
  hn::Store(vector, Tag<Real>(), reinterpret_cast<Real*>(to));
}

template <class Real>
HWY_INLINE auto lanes_exchanged_by(Mask flipped) {
  hwy::MakeSigned<Real> lanes[kLanes<Real>];
  for (std::size_t lane = 0; lane < kLanes<Real>; ++lane) lanes[lane] = lane ^ flipped;
  return hn::SetTableIndices(Tag<Real>(), lanes);
}
template <class Real>
using LaneOrder = decltype(lanes_exchanged_by<Real>(0));

/// Takes `Blocks` blocks at a time, each in `Exchanges` orders of its lanes.
template <class Real, std::size_t Blocks, std::size_t Exchanges>
HWY_NOINLINE void multiply_blocks(const Kernel& kernel, const std::byte* HWY_RESTRICT weights,
                                  const char* is_identity, std::byte* HWY_RESTRICT tile,
                                  Lookahead& lookahead) {
  constexpr std::size_t kInputs = Blocks * Exchanges;
  std::size_t offsets[Blocks];
  for (std::size_t i = 0; i < Blocks; ++i) offsets[i] = kernel.place(unpack(i, kernel.targets));
  LaneOrder<Real> orders[Exchanges];
  for (std::size_t i = 1; i < Exchanges; ++i)
    orders[i] = lanes_exchanged_by<Real>(unpack(i, kernel.lane_targets));

  Lookahead ahead = lookahead;
  const Mask others = kernel.others;
  Mask selected = 0;
  do {
    Mask rest = 0;
    if (*is_identity++ == 0) {
      do {
        std::byte* const first = tile + kernel.place(selected + rest);
        Vector<Real> real[kInputs];
        Vector<Real> imag[kInputs];
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kInputs; ++i) {
          const std::size_t exchange = i % Exchanges;
          if (exchange == 0) {
            real[i] = load<Real>(first + offsets[i / Exchanges]);
            imag[i] = load<Real>(first + offsets[i / Exchanges] + kVectorBytes<Real>);
          } else {
            real[i] = hn::TableLookupLanes(real[i - exchange], orders[exchange]);
            imag[i] = hn::TableLookupLanes(imag[i - exchange], orders[exchange]);
          }
        }
#pragma GCC unroll 8
        for (std::size_t out = 0; out < Blocks; ++out) {
          const std::byte* row = weights + kBlockBytes<Real> * kInputs * out;
          Vector<Real> sum_real = hn::Mul(load<Real>(row), real[0]);
          Vector<Real> sum_imag = hn::Mul(load<Real>(row), imag[0]);
#pragma GCC unroll 8
          for (std::size_t i = 0; i < kInputs; ++i, row += kBlockBytes<Real>) {
            if (i > 0) {
              sum_real = hn::MulAdd(load<Real>(row), real[i], sum_real);
              sum_imag = hn::MulAdd(load<Real>(row), imag[i], sum_imag);
            }
            sum_real = hn::NegMulAdd(load<Real>(row + kVectorBytes<Real>), imag[i], sum_real);
            sum_imag = hn::MulAdd(load<Real>(row + kVectorBytes<Real>), real[i], sum_imag);
          }
          store<Real>(sum_real, first + offsets[out]);
          store<Real>(sum_imag, first + offsets[out] + kVectorBytes<Real>);
        }
        ahead.advance(kBlockBytes<Real> * Blocks);
      } while ((rest = next_subset(rest, others)) != 0);
    }
    weights += kBlockBytes<Real> * kInputs * Blocks;
  } while ((selected = next_subset(selected, kernel.selects)) != 0);
  lookahead = ahead;
}

/// The shears on the qubits that pick a lane.
template <class Real>
class LaneShears {
 public:
  explicit LaneShears(const Kernel& kernel) : count_(std::popcount(kernel.lane_targets)) {
    for (int k = 0; k < count_; ++k) {
      const Mask qubit = unpack(Mask{1} << k, kernel.lane_targets);
      orders_[k] = lanes_exchanged_by<Real>(qubit);
      Real signed_tangents[kLanes<Real>];
      for (std::size_t lane = 0; lane < kLanes<Real>; ++lane) {
        signed_tangents[lane] = (lane & qubit) != 0 ? kernel.tangents[k] : -kernel.tangents[k];
      }
      tangents_[k] = hn::LoadU(Tag<Real>(), signed_tangents);
    }
  }

  int count() const { return count_; }

  template <std::size_t Count>
  HWY_INLINE void apply(Vector<Real> (&parts)[Count]) const {
    for (int k = 0; k < count_; ++k) {
#pragma GCC unroll 16
      for (Vector<Real>& part : parts) {
        part = hn::MulAdd(tangents_[k], hn::TableLookupLanes(part, orders_[k]), part);
      }
    }
  }

 private:
  int count_;
  LaneOrder<Real> orders_[kMaxLaneQubits];
  Vector<Real> tangents_[kMaxLaneQubits];
};

template <class Real, std::size_t Count>
HWY_INLINE void multiply_by_diagonal(const std::byte* weights, Vector<Real> (&parts)[Count]) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Count; i += 2) {
    const Vector<Real> real = parts[i];
    const Vector<Real> cosine = load<Real>(weights + kVectorBytes<Real> * i);
    const Vector<Real> sine = load<Real>(weights + kVectorBytes<Real> * i + kVectorBytes<Real>);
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
template <class Real>
struct Round {
  const Offsets& blocks;
  const Offsets& starts;
  const double* tangents;
  /// The first round also has these, and a diagonal whose weights move on by this for each start.
  const LaneShears<Real>* lanes = nullptr;
  std::size_t stride = 0;
};

/// Kept apart from its caller, since it needs every register.
template <class Real, int Shears, bool IsFirst>
HWY_NOINLINE void run_round(const Round<Real>& round, const std::byte* weights, std::byte* group) {
  constexpr std::size_t kParts = std::size_t{2} << Shears;
  Vector<Real> tangents[kMaxTargets];
  for (int k = 0; k < Shears; ++k) tangents[k] = hn::Set(Tag<Real>(), round.tangents[k]);
  const std::size_t* const blocks = round.blocks.at;
  for (const std::size_t start : std::span(round.starts.at, round.starts.count)) {
    std::byte* places[kParts / 2];
    Vector<Real> parts[kParts];  // Real and imaginary in turn, which a shear treats alike.
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kParts; ++i) {
      if (i % 2 == 0) places[i / 2] = group + start + (i == 0 ? 0 : blocks[i / 2]);
      parts[i] = load<Real>(places[i / 2] + i % 2 * kVectorBytes<Real>);
    }
    if constexpr (IsFirst) {
      multiply_by_diagonal<Real>(weights, parts);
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
          const Vector<Real> zero = parts[i];
          parts[i] = hn::NegMulAdd(tangents[k], parts[i + (2U << k)], zero);
          parts[i + (2U << k)] = hn::MulAdd(tangents[k], zero, parts[i + (2U << k)]);
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = part; i < kParts; i += 2)
        store<Real>(parts[i], places[i / 2] + part * kVectorBytes<Real>);
    }
  }
}

/// A second round finds its blocks in the level 1 cache, and shares the first one's diagonal.
template <class Real>
void shear_blocks(const Kernel& kernel, const std::byte* weights, std::byte* tile,
                  Lookahead& lookahead) {
  static constexpr std::array kFirstRounds{run_round<Real, 0, true>, run_round<Real, 1, true>,
                                           run_round<Real, 2, true>, run_round<Real, 3, true>};
  const int shears = std::popcount(kernel.targets);
  const int later = kernel.rounds() > 1 ? shears / 2 : 0;
  const Mask first_targets = unpack(low_mask(shears - later), kernel.targets);
  const Mask starts =
      later > 0 ? kernel.targets & ~first_targets : unpack(low_mask(kMaxTargets), kernel.others);
  const Offsets low(kernel, first_targets);
  const Offsets high(kernel, starts);
  const LaneShears<Real> lanes(kernel);
  const double* const tangents = &kernel.tangents[lanes.count()];
  const Round<Real> first{low, high, tangents, &lanes,
                          later > 0 ? kBlockBytes<Real> * low.count : 0};
  const Round<Real> second{high, low, tangents + shears - later};
  const auto bytes = static_cast<std::int64_t>(kBlockBytes<Real> * low.count * high.count);

  Mask selected = 0;
  do {
    Mask rest = 0;
    do {
      std::byte* const group = tile + kernel.place(selected + rest);
      lookahead.advance(bytes);
      kFirstRounds[shears - later](first, weights, group);
      if (later == 0) continue;
      lookahead.advance(bytes);
      (later == 2 ? run_round<Real, 2, false> : run_round<Real, 3, false>)(second, nullptr, group);
    } while ((rest = next_subset(rest, kernel.others & ~starts)) != 0);
    weights += kBlockBytes<Real> << shears;
  } while ((selected = next_subset(selected, kernel.selects)) != 0);
}

/// Finds the instance that fits the kernel, from this one on.
template <class Real, std::size_t Blocks = 1, std::size_t Exchanges = 1>
HWY_INLINE void pick_product(const Kernel& kernel, const std::byte* weights,
                             const char* is_identity, std::byte* tile, Lookahead& lookahead) {
  if constexpr (Blocks * Exchanges <= 1 << kMaxTargets && Exchanges <= kLanes<Real>) {
    if (subset_count(kernel.targets) > Blocks) {
      if constexpr (Exchanges == 1)
        pick_product<Real, 2 * Blocks, 1>(kernel, weights, is_identity, tile, lookahead);
    } else if (subset_count(kernel.lane_targets) > Exchanges) {
      pick_product<Real, Blocks, 2 * Exchanges>(kernel, weights, is_identity, tile, lookahead);
    } else {
      multiply_blocks<Real, Blocks, Exchanges>(kernel, weights, is_identity, tile, lookahead);
    }
  }
}

template <class Real>
void run_kernel_of(const Kernel& kernel, const std::byte* weights, const char* is_identity,
                   std::byte* tile, Lookahead& lookahead) {
  if (kernel.is_sheared) return shear_blocks<Real>(kernel, weights, tile, lookahead);
  pick_product<Real>(kernel, weights, is_identity, tile, lookahead);
}

template <class Real>
double sum_of_squares_of(std::span<const std::byte> values) {
  Vector<Real> sum = hn::Zero(Tag<Real>());
  for (std::size_t i = 0; i < values.size(); i += kVectorBytes<Real>) {
    const Vector<Real> value = load<Real>(&values[i]);
    sum = hn::MulAdd(value, value, sum);
  }
  return hn::GetLane(hn::SumOfLanes(Tag<Real>(), sum));
}

int lane_qubits_simd(Precision precision) {
  return std::countr_zero(precision == Precision::Double ? kLanes<double> : kLanes<float>);
}

void run_kernel_simd(const Kernel& kernel, const std::byte* weights, const char* is_identity,
                     std::byte* tile, Lookahead& lookahead) {
  const auto run =
      kernel.precision == Precision::Double ? run_kernel_of<double> : run_kernel_of<float>;
  run(kernel, weights, is_identity, tile, lookahead);
}

double sum_of_squares_simd(Precision precision, std::span<const std::byte> values) {
  return precision == Precision::Double ? sum_of_squares_of<double>(values)
                                        : sum_of_squares_of<float>(values);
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

int lane_qubits(Precision precision) { return HWY_DYNAMIC_DISPATCH(lane_qubits_simd)(precision); }

void run_kernel(const Kernel& kernel, const std::byte* weights, const char* is_identity,
                std::byte* tile, Lookahead& lookahead) {
  HWY_DYNAMIC_DISPATCH(run_kernel_simd)(kernel, weights, is_identity, tile, lookahead);
}

double sum_of_squares(Precision precision, std::span<const std::byte> values) {
  return HWY_DYNAMIC_DISPATCH(sum_of_squares_simd)(precision, values);
}

}  // namespace qlathe::runtime::dense
#endif
