#include "numerics/fft_columns.h"

#include <memory>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numerics/fft_columns.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace qlathe::numerics {
namespace HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, kStripColumns> kLanes;
using Parts = hn::Vec<decltype(kLanes)>;

HWY_INLINE void multiply(Parts& real, Parts& imag, Parts by_real, Parts by_imag) {
  const Parts first = hn::Sub(hn::Mul(real, by_real), hn::Mul(imag, by_imag));
  imag = hn::Add(hn::Mul(real, by_imag), hn::Mul(imag, by_real));
  real = first;
}

HWY_INLINE void multiply(Parts& real, Parts& imag, Complex by) {
  multiply(real, imag, hn::Set(kLanes, by.real()), hn::Set(kLanes, by.imag()));
}

HWY_INLINE void store(Parts real, Parts imag, StripRow& row, std::size_t lane) {
  hn::Store(real, kLanes, row.real + lane);
  hn::Store(imag, kLanes, row.imag + lane);
}

/// Replaces two rows by their sum and their difference.
HWY_INLINE void butterfly(StripRow& one, StripRow& other) {
  for (std::size_t lane = 0; lane < kStripColumns; lane += hn::Lanes(kLanes)) {
    const Parts real = hn::Load(kLanes, one.real + lane);
    const Parts imag = hn::Load(kLanes, one.imag + lane);
    const Parts other_real = hn::Load(kLanes, other.real + lane);
    const Parts other_imag = hn::Load(kLanes, other.imag + lane);
    store(hn::Add(real, other_real), hn::Add(imag, other_imag), one, lane);
    store(hn::Sub(real, other_real), hn::Sub(imag, other_imag), other, lane);
  }
}

/// Two levels of decimation in frequency, on four rows that lie `apart`. The powers of their root
/// of unity are `step` apart in `roots`.
HWY_INLINE void double_butterfly(StripRow* rows, std::size_t apart, const Complex* roots,
                                 std::size_t step) {
  for (std::size_t lane = 0; lane < kStripColumns; lane += hn::Lanes(kLanes)) {
    const auto real = [&](std::size_t k)
                          HWY_ATTR { return hn::Load(kLanes, rows[k * apart].real + lane); };
    const auto imag = [&](std::size_t k)
                          HWY_ATTR { return hn::Load(kLanes, rows[k * apart].imag + lane); };
    const auto put = [&](std::size_t k, std::size_t power, Parts re, Parts im) HWY_ATTR {
      if (step * power != 0) multiply(re, im, roots[step * power]);
      store(re, im, rows[k * apart], lane);
    };
    const Parts even_real = hn::Add(real(0), real(2));
    const Parts even_imag = hn::Add(imag(0), imag(2));
    const Parts odd_real = hn::Add(real(1), real(3));
    const Parts odd_imag = hn::Add(imag(1), imag(3));
    const Parts cosine_real = hn::Sub(real(0), real(2));
    const Parts cosine_imag = hn::Sub(imag(0), imag(2));
    const Parts sine_real = hn::Sub(imag(1), imag(3));
    const Parts sine_imag = hn::Sub(real(3), real(1));
    put(0, 0, hn::Add(even_real, odd_real), hn::Add(even_imag, odd_imag));
    put(1, 2, hn::Sub(even_real, odd_real), hn::Sub(even_imag, odd_imag));
    put(2, 1, hn::Add(cosine_real, sine_real), hn::Add(cosine_imag, sine_imag));
    put(3, 3, hn::Sub(cosine_real, sine_real), hn::Sub(cosine_imag, sine_imag));
  }
}

/// Leaves the results in bit-reversed order.
void transform_strip(StripRow* rows, std::size_t count, const Complex* roots, std::size_t step) {
  if (count == 2) butterfly(rows[0], rows[1]);
  const std::size_t quarter = count / 4;
  for (std::size_t j = 0; j < quarter; ++j) double_butterfly(rows + j, quarter, roots, j * step);
  for (std::size_t part = 0; quarter > 1 && part < 4; ++part) {
    transform_strip(rows + part * quarter, quarter, roots, 4 * step);
  }
}

void transform_columns_simd(const ColumnRound& round, Complex* matrix, std::size_t first,
                            std::size_t strips, PartFactors before, PartFactors after) {
  const std::size_t rows = round.rows;
  const auto work = std::make_unique_for_overwrite<StripRow[]>(strips * rows);
  const auto at = [&](std::size_t row, std::size_t strip, std::size_t lane) {
    return reinterpret_cast<double*>(matrix + row * round.cols + first + strip * kStripColumns +
                                     lane);
  };
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t strip = 0; strip < strips; ++strip) {
      for (std::size_t lane = 0; lane < kStripColumns; lane += hn::Lanes(kLanes)) {
        Parts real;
        Parts imag;
        hn::LoadInterleaved2(kLanes, at(row, strip, lane), real, imag);
        store(hn::Mul(real, hn::Set(kLanes, before.real)),
              hn::Mul(imag, hn::Set(kLanes, before.imag)), work[strip * rows + round.entry[row]],
              lane);
      }
    }
  }
  for (std::size_t strip = 0; strip < strips; ++strip) {
    transform_strip(&work[strip * rows], rows, round.roots.data(), 1);
  }
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t strip = 0; strip < strips; ++strip) {
      const StripRow& result = work[strip * rows + round.reversed[row]];
      for (std::size_t lane = 0; lane < kStripColumns; lane += hn::Lanes(kLanes)) {
        Parts real = hn::Load(kLanes, result.real + lane);
        Parts imag = hn::Load(kLanes, result.imag + lane);
        if (!round.twiddles.empty()) {
          multiply(real, imag, hn::Load(kLanes, round.twiddles[row].real + lane),
                   hn::Load(kLanes, round.twiddles[row].imag + lane));
          multiply(real, imag, round.ramp[row * (first + strip * kStripColumns)]);
        }
        hn::StoreInterleaved2(hn::Mul(real, hn::Set(kLanes, after.real)),
                              hn::Mul(imag, hn::Set(kLanes, after.imag)), kLanes,
                              at(row, strip, lane));
      }
    }
  }
}

}  // namespace
}  // namespace HWY_NAMESPACE
}  // namespace qlathe::numerics
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qlathe::numerics {

HWY_EXPORT(transform_columns_simd);

void transform_columns(const ColumnRound& round, Complex* matrix, std::size_t first,
                       std::size_t strips, PartFactors before, PartFactors after) {
  HWY_DYNAMIC_DISPATCH(transform_columns_simd)(round, matrix, first, strips, before, after);
}

}  // namespace qlathe::numerics
#endif
