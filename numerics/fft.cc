#include "numerics/fft.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <numbers>
#include <utility>

#include "numerics/fft_columns.h"
#include "support/bits.h"

// Cooley and Tukey's method on a matrix that is square or twice as wide: transform the columns,
// multiply by twiddles, transpose each square, and transform the columns of the result.

namespace qlathe::numerics {
namespace {

constexpr long double kWholeTurn = 2 * std::numbers::pi_v<long double>;
/// A shorter transform fills no strip, and is one column.
constexpr std::size_t kLeastSplitSize = kStripColumns * kStripColumns;
constexpr std::size_t kLeastThreadedSize = std::size_t{1} << 15;
/// Columns moved together, so that each visit to a distant row takes several cache lines.
constexpr std::size_t kBandColumns = 4 * kStripColumns;

Complex root_of_unity(std::size_t power, std::size_t order) {
  return Complex(std::polar(1.0L, -kWholeTurn * power / order));
}

/// With `interleaved`, the two halves of each column lie in the even and in the odd rows.
ColumnRound plain_round(std::size_t rows, std::size_t cols, bool interleaved) {
  ColumnRound round{rows, cols};
  for (std::size_t k = 0; k < rows; ++k) {
    round.roots.push_back(root_of_unity(k, rows));
    round.entry.push_back(interleaved ? k / 2 + k % 2 * (rows / 2) : k);
    round.reversed.push_back(k == 0 ? 0 : round.reversed[k / 2] / 2 + k % 2 * (rows / 2));
  }
  return round;
}

std::vector<ColumnRound> rounds_for(std::size_t size) {
  if (size < kLeastSplitSize) return {plain_round(size, kStripColumns, false)};
  const std::size_t rows = power_of_two(index_bits(size) / 2);
  const std::size_t cols = size / rows;
  ColumnRound first = plain_round(rows, cols, false);
  first.ramp = PhaseRamp(-kWholeTurn / size, size);
  for (std::size_t k = 0; k < rows; ++k) {
    StripRow& row = first.twiddles.emplace_back();
    for (std::size_t j = 0; j < kStripColumns; ++j) {
      const Complex twiddle = root_of_unity(j * k, size);
      row.real[j] = twiddle.real();
      row.imag[j] = twiddle.imag();
    }
  }
  return {std::move(first), plain_round(cols, rows, cols > rows)};
}

const std::vector<ColumnRound>& remembered_rounds(std::size_t size) {
  static std::array<std::once_flag, 40> made;
  static std::array<std::vector<ColumnRound>, 40> rounds;
  const unsigned bits = index_bits(size);
  std::call_once(made.at(bits), [&] { rounds[bits] = rounds_for(size); });
  return rounds[bits];
}

/// Calls work(first, width) for bands that cover `count` rows or columns of a transform.
template <class Work>
void for_each_band(std::size_t count, std::size_t size, const Work& work) {
  if (size < kLeastThreadedSize) {
    for (std::size_t first = 0; first < count; first += kStripColumns) work(first, kStripColumns);
    return;
  }
  tbb::parallel_for(std::size_t{0}, count, kBandColumns,
                    [&](std::size_t first) { work(first, kBandColumns); });
}

void run_round(const ColumnRound& round, std::vector<Complex>& matrix, PartFactors before,
               PartFactors after) {
  for_each_band(round.cols, matrix.size(), [&](std::size_t first, std::size_t width) {
    transform_columns(round, matrix.data(), first, width / kStripColumns, before, after);
  });
}

/// Exchanges a tile with its mirror image. Its rows are as long as a cache line.
constexpr std::size_t kTile = 4;
void mirror_tile(Complex* square, std::size_t stride, std::size_t top, std::size_t left) {
  for (std::size_t row = top; row < top + kTile; ++row) {
    for (std::size_t col = left; col < std::min(left + kTile, row); ++col) {
      std::swap(square[row * stride + col], square[col * stride + row]);
    }
  }
}

void transpose_squares(std::vector<Complex>& matrix, std::size_t side) {
  const std::size_t stride = matrix.size() / side;
  for_each_band(side, matrix.size(), [&](std::size_t first, std::size_t width) {
    for (std::size_t square = 0; square < stride; square += side) {
      for (std::size_t left = 0; left < first + width; left += kTile) {
        for (std::size_t top = std::max(first, left); top < first + width; top += kTile) {
          mirror_tile(&matrix[square], stride, top, left);
        }
      }
    }
  });
}

void transform(std::vector<Complex>& values, PartFactors before, PartFactors after) {
  const std::size_t size = values.size();
  if (size <= 1) return;
  const std::vector<ColumnRound>& rounds = remembered_rounds(size);
  if (rounds.size() == 1) {
    std::vector<Complex> strip(size * kStripColumns);
    for (std::size_t k = 0; k < size; ++k) strip[k * kStripColumns] = values[k];
    run_round(rounds.front(), strip, before, after);
    for (std::size_t k = 0; k < size; ++k) values[k] = strip[k * kStripColumns];
    return;
  }
  run_round(rounds.front(), values, before, {});
  transpose_squares(values, rounds.front().rows);
  run_round(rounds.back(), values, {}, after);
}

}  // namespace

std::vector<Complex> fft(std::vector<Complex> values) {
  transform(values, {}, {});
  return values;
}

std::vector<Complex> inverse_fft(std::vector<Complex> spectrum) {
  const double scale = 1 / static_cast<double>(spectrum.size());
  transform(spectrum, {1, -1}, {scale, -scale});
  return spectrum;
}

PhaseRamp::PhaseRamp(long double angle, std::size_t count) : fine_bits_(index_bits(count) / 2) {
  const auto phase = [&](std::size_t k) { return Complex(std::polar(1.0L, angle * k)); };
  for (std::size_t k = 0; k < power_of_two(fine_bits_); ++k) fine_.push_back(phase(k));
  for (std::size_t k = 0; k < count; k += fine_.size()) coarse_.push_back(phase(k));
}

}  // namespace qlathe::numerics
