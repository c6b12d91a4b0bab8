#include <gtest/gtest.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "numerics/fft.h"
#include "numerics/polynomial/inverse.h"
#include "numerics/polynomial/phases.h"
#include "support/error.h"

namespace qlathe::numerics {
namespace {

using std::numbers::pi;
using Wide = long double;

double series_at(const std::vector<double>& chebyshev, Wide x) {
  Wide sum = chebyshev[0];
  Wide before = 1;
  Wide current = x;
  for (std::size_t j = 1; j < chebyshev.size(); ++j) {
    sum += chebyshev[j] * current;
    before = std::exchange(current, 2 * x * current - before);
  }
  return static_cast<double>(sum);
}

/// Applies the 2 x 2 matrices one by one.
double sequence_at(const std::vector<double>& phases, Wide x) {
  const Wide s = std::sqrt((1 - x) * (1 + x));
  std::complex<Wide> top = 1;
  std::complex<Wide> bottom = 0;
  for (const Wide phase : phases) {
    const std::complex<Wide> turn = std::polar(Wide{1}, phase);
    const std::complex<Wide> reflected = x * top + s * bottom;
    bottom = (s * top - x * bottom) * std::conj(turn);
    top = reflected * turn;
  }
  return static_cast<double>(top.real());
}

std::vector<double> scaled_series(const InversePolynomial& polynomial) {
  std::vector<double> series = polynomial.chebyshev();
  const double scale = 0.99 / polynomial.peak();
  for (double& coefficient : series) coefficient *= scale;
  return series;
}

TEST(Fft, MatchesTheDefiningSum) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  for (std::size_t size = 1; size <= 1 << 16; size *= 2) {
    std::vector<Complex> values(size);
    for (Complex& value : values) value = {normal(random), normal(random)};
    const std::vector<Complex> spectrum = fft(values);
    const std::vector<Complex> back = inverse_fft(spectrum);
    for (const std::size_t k : {std::size_t{0}, size / 3, 5 * size / 7, size - 1}) {
      Complex sum = 0;
      for (std::size_t j = 0; j < size; ++j) {
        sum += values[j] * std::polar(1.0, -2 * pi * double(j * k % size) / double(size));
      }
      EXPECT_LT(std::abs(spectrum[k] - sum), 1e-11) << size;
      EXPECT_LT(std::abs(back[k] - values[k]), 1e-14) << size;
    }
  }
}

TEST(InversePolynomial, HasTheLeastDegree) {
  EXPECT_EQ(inverse_polynomial(0.01, 1e-3).degree, 1153);
  EXPECT_EQ(inverse_polynomial(0.5, 100).degree, 1);
  for (const double gap : {1e-12, 1e-7, 0.01, 0.5, 1 - 1e-12}) {
    for (const double error : {1e-200, 1e-13, 1e-3 / gap, 0.9 / gap}) {
      const InversePolynomial polynomial = inverse_polynomial(gap, error);
      EXPECT_EQ(polynomial.degree % 2, 1);
      EXPECT_LE(polynomial.error(), error);
      if (polynomial.degree == 1) continue;
      EXPECT_GT((InversePolynomial{gap, polynomial.degree - 2}.error()), error);
    }
  }
  EXPECT_THROW(inverse_polynomial(0, 0.1), InputError);
  EXPECT_THROW(inverse_polynomial(0.1, 0), InputError);
  EXPECT_THROW(inverse_polynomial(1e-20, 0.1), InputError);
}

TEST(InversePolynomial, IsXWhenTheGapIsOne) {
  const InversePolynomial polynomial = inverse_polynomial(1, 1e-12);
  EXPECT_EQ(polynomial.chebyshev(), (std::vector<double>{0, 1}));
  EXPECT_EQ(polynomial.error(), 0);
  EXPECT_EQ(polynomial.peak(), 1);
  EXPECT_EQ(polynomial(-0.3), -0.3);
}

// By Chebyshev's theorem, the best polynomial with m terms meets its error m + 1 times with
// alternating signs.
TEST(InversePolynomial, SeriesEquioscillatesAboutTheInverse) {
  for (const InversePolynomial polynomial :
       {InversePolynomial{0.3, 1}, {0.001, 3}, {0.9, 5}, {0.1, 31}, {0.02, 33}}) {
    const std::vector<double> series = polynomial.chebyshev();
    ASSERT_EQ(series.size(), polynomial.degree + 1);
    std::uint64_t alternations = 0;
    for (int i = 0; i <= 4000; ++i) {
      const double x =
          std::hypot(std::sin(pi * i / 8000), polynomial.gap * std::cos(pi * i / 8000));
      const double miss = (series_at(series, x) - 1 / x) / polynomial.error();
      ASSERT_LE(std::abs(miss), 1 + 1e-9);
      if (miss * (alternations % 2 == 0 ? -1 : 1) > 0.999) ++alternations;
      const double anywhere = i / 2000.0 - 1;
      ASSERT_NEAR(polynomial(anywhere), series_at(series, anywhere), 1e-12 * polynomial.peak());
    }
    EXPECT_EQ(alternations, (polynomial.degree + 1) / 2 + 1);
  }
}

TEST(InversePolynomial, PeakIsTheMaximumOfADenseGrid) {
  for (const double gap : {1e-12, 1e-6, 0.003, 0.2, 0.7, 1 - 1e-9, 1.0}) {
    for (const double degree : {1.0, 3.0, 5.0, 21.0, 1001.0, 1e7 + 1, 1e12 + 1, 1e15 + 1}) {
      const InversePolynomial polynomial{gap, static_cast<std::uint64_t>(degree)};
      double largest = 0;
      // Ripples can be almost level, so each promising point of the grid is searched closely.
      for (int i = 4000; i >= 0; --i) {
        const double x = std::exp(-0.01 * i);
        const double size = std::abs(polynomial(x));
        ASSERT_TRUE(std::isfinite(size));
        largest = std::max(largest, size);
        if (size < 0.9999 * polynomial.peak()) continue;
        for (int j = -250; j <= 250; ++j) {
          largest = std::max(largest, std::abs(polynomial(std::min(1.0, x * (1 + 2e-5 * j)))));
        }
      }
      EXPECT_GE(polynomial.peak(), largest) << gap << " " << degree;
      EXPECT_LE(polynomial.peak(), largest * (1 + 1e-8)) << gap << " " << degree;
    }
  }
}

// With x = gap u and m gap fixed, gap P tends to a function of u as the gap closes.
TEST(InversePolynomial, StaysAccurateAtHugeDegree) {
  const InversePolynomial huge{1e-12, 9'999'999'999'999};
  const std::vector<double> series = InversePolynomial{1e-4, 99'999}.chebyshev();
  for (const double u : {1e-3, 0.4, 0.999, 1.0, 1.7, 30.0}) {
    EXPECT_NEAR(1e-12 * huge(1e-12 * u), 1e-4 * series_at(series, 1e-4 * u),
                1e-3 * std::min(u, 1.));
  }
}

TEST(QsvtPhases, ReproduceRandomSeriesOfEitherParity) {
  std::mt19937 random(3);
  std::normal_distribution<double> normal;
  for (const std::size_t degree : {1, 2, 3, 4, 5, 63, 64, 127, 128, 129, 256, 601}) {
    std::vector<double> series(degree + 1);
    for (std::size_t j = degree % 2; j <= degree; j += 2) series[j] = normal(random);
    double largest = 0;
    for (std::size_t i = 0; i <= 4 * degree; ++i) {
      const double x = std::cos(pi * double(i) / double(8 * degree));
      largest = std::max(largest, std::abs(series_at(series, x)));
    }
    for (double& coefficient : series) coefficient *= 0.97 / largest;
    const std::vector<double> phases = qsvt_phases(series, 1e-12);
    ASSERT_EQ(phases.size(), degree);
    for (int i = -20; i <= 20; ++i) {
      ASSERT_NEAR(sequence_at(phases, i / 20.0), series_at(series, i / 20.0), 1e-12) << degree;
    }
  }
}

TEST(QsvtPhases, ReproduceAFastCosine) {
  std::vector<double> series(151);
  for (int j = 0; j <= 150; j += 2) {
    series[j] = (j == 0 ? 0.9 : 1.8) * (j % 4 == 0 ? 1 : -1) * std::cyl_bessel_j(j, 100.0);
  }
  const std::vector<double> phases = qsvt_phases(series, 1e-11);
  for (int i = -500; i <= 500; ++i) {
    ASSERT_NEAR(sequence_at(phases, i / 500.0), 0.9 * std::cos(i / 5.0), 2e-11);
  }
  EXPECT_NEAR(sequence_at(phases, 0.3), 0.1388263049, 1e-10);
  EXPECT_EQ(qsvt_phases(series, 1e-11), phases);
}

TEST(QsvtPhases, InvertAtHighDegreeAlikeOnAnyThreadCount) {
  const InversePolynomial polynomial = inverse_polynomial(4e-4, 1e-3);
  const std::vector<double> phases = qsvt_phases(scaled_series(polynomial), 1e-12);
  for (const double x : {-1.0, 0.0, 1e-4, 2e-4, 4e-4, 0.01, 0.5, 1.0}) {
    EXPECT_NEAR(sequence_at(phases, x), 0.99 * polynomial(x) / polynomial.peak(), 1e-12) << x;
  }
  const tbb::global_control serial(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_EQ(qsvt_phases(scaled_series(polynomial), 1e-12), phases);
}

TEST(QsvtPhases, HandleZeroAndNearlyUnitSeries) {
  for (const std::vector<double>& series :
       {std::vector<double>{0, 0, 0, 0}, {0.5, 0, 0}, {0, 0, 0, 0, 0, 1 - 1e-6}}) {
    const std::vector<double> phases = qsvt_phases(series, 1e-10);
    for (const double x : {-0.8, 0.1, 1.0}) {
      EXPECT_NEAR(sequence_at(phases, x), series_at(series, x), 1e-10);
    }
  }
}

TEST(QsvtPhases, RefuseWhatCannotBeMet) {
  using Series = std::vector<double>;
  EXPECT_THROW(qsvt_phases(Series{0.5}, 1e-6), Error);
  EXPECT_THROW(qsvt_phases(Series{0.1, 0.5}, 1e-6), Error);
  EXPECT_THROW(qsvt_phases(Series{0, 0.7, 0, -0.7}, 1e-6), Error);
  EXPECT_THROW(qsvt_phases(Series{0, std::nan("")}, 1e-6), Error);
  EXPECT_THROW(qsvt_phases(Series{0, 0.3, 0, 0.4}, 1e-18), Error);
}

}  // namespace
}  // namespace qlathe::numerics
