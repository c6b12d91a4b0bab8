#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "numerics/fft.h"

namespace qlathe::numerics {

/// This many columns are transformed side by side, one in each SIMD lane.
constexpr std::size_t kStripColumns = 8;

struct alignas(64) StripRow {
  double real[kStripColumns];
  double imag[kStripColumns];
};

/// One round of an FFT: the transform of each column of a matrix, in place.
struct ColumnRound {
  std::size_t rows = 0;                 ///< A power of two.
  std::size_t cols = 0;                 ///< A multiple of kStripColumns.
  std::vector<Complex> roots;           ///< e^(-2 pi i k / rows), for k below rows.
  std::vector<std::uint32_t> entry;     ///< For each row, the term of its column that it holds.
  std::vector<std::uint32_t> reversed;  ///< Each row's number, with its bits in reverse order.
  /// If there are any, the result in row k and column j is multiplied by w^(jk). These are w^(jk)
  /// for the first columns, and `ramp` holds all powers of w.
  std::vector<StripRow> twiddles;
  PhaseRamp ramp{0, 1};
};

/// Factors for the real and the imaginary parts.
struct PartFactors {
  double real = 1;
  double imag = 1;
};

/// Runs the round on `strips` strips of columns from the column `first`. Their entries are
/// multiplied by `before`, and the results by `after`.
void transform_columns(const ColumnRound& round, Complex* matrix, std::size_t first,
                       std::size_t strips, PartFactors before, PartFactors after);

}  // namespace qlathe::numerics
