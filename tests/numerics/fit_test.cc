#include "numerics/polynomial/fit.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "numerics/polynomial/closed_forms.h"
#include "numerics/polynomial/inverse.h"
#include "numerics/polynomial/long_fit.h"
#include "support/error.h"

namespace qlathe::numerics {
namespace {

constexpr std::array kEveryParity{Parity::Even, Parity::Odd, Parity::Mixed};

/// Summed from the definition of T_k, at points that no fit has seen.
double largest_distance(const std::vector<Complex>& series, const ScalarFunction& f, Interval on) {
  double worst = 0;
  for (int i = 0; i <= 701; ++i) {
    const double x = std::lerp(on.low, on.high, i / 701.0);
    Complex sum = 0;
    for (std::size_t k = 0; k < series.size(); ++k) sum += series[k] * std::cos(k * std::acos(x));
    worst = std::max(worst, std::abs(sum - f(x)));
  }
  return worst;
}

Complex nothing(double /*x*/) { return 0; }

void expect_heights(const std::vector<Complex>& series, const std::vector<Part>& parts) {
  for (const Part& part : parts) {
    const std::vector<double> terms = series_of(part, series, series.size() - 1);
    const double height = largest_distance({terms.begin(), terms.end()}, nothing, {0, 1});
    EXPECT_LE(height, part.height * (1 + 1e-12));
    EXPECT_GE(height, 0.97 * part.height);
  }
}

TEST(Tabulate, FollowsKinksAndRefusesJumps) {
  const auto kink = [](double x) { return Complex(std::abs(x - 0.3), std::sqrt(x)); };
  for (const Piece& piece : tabulate(kink, {0, 2})) {
    const double x = std::lerp(piece.on.low, piece.on.high, 0.31);
    EXPECT_LT(std::abs(piece(x) - kink(x)), 1e-12);
  }
  EXPECT_THROW(tabulate([](double x) { return x > 0.3 ? 1 : 0; }, {0, 1}), InputError);
}

TEST(Tabulate, ReportsTheRoundingWithinTheFunction) {
  const std::vector<Piece> pieces =
      tabulate([](double x) { return 1 - std::cos(x); }, {1e-4, 1e-3});
  double misfit = 0;
  double error = 0;
  for (const Piece& piece : pieces) {
    misfit = std::max(misfit, piece.misfit);
    for (int i = 0; i <= 50; ++i) {
      const double x = std::lerp(piece.on.low, piece.on.high, i / 50.0);
      error = std::max(error, std::abs(piece(x) - 2 * std::pow(std::sin(x / 2), 2)));
    }
  }
  EXPECT_GT(error, kTabulationError * largest_value(pieces));
  EXPECT_LE(error, misfit);
}

TEST(Fit, BoundsItsErrorAndItsHeights) {
  const std::vector<std::tuple<ScalarFunction, Interval, double>> cases{
      {[](double x) { return std::log(x); }, {0.05, 0.6}, 1e-9},
      {[](double x) { return std::exp(Complex(-9 * x, 4 * x)); }, {-0.3, 0.5}, 1e-5},
      {[](double x) { return std::abs(x - 0.1); }, {-1, 1}, 1e-2},
      {[](double x) { return x; }, {0.4, 0.4}, 1e-6}};
  for (const auto& [f, on, tolerance] : cases) {
    const std::vector<Piece> target = tabulate(f, on);
    const Fit fit = fit_polynomial(target, kEveryParity, tolerance).value();
    EXPECT_LE(largest_distance(fit.series(), f, on), fit.error);
    EXPECT_LE(fit.error, 1.01 * tolerance * largest_value(target));
    expect_heights(fit.series(), fit.parts);
  }
}

TEST(Fit, ComesNearTheBestPolynomialForTheInverse) {
  const std::vector<Piece> target = tabulate([](double x) { return 1 / x; }, {0.05, 1});
  const Fit fit = fit_polynomial(target, std::array{Parity::Odd}, 1e-4).value();
  const InversePolynomial best = inverse_polynomial(0.05, fit.error);
  EXPECT_LT(fit.cost(), 1.08 * best.degree * best.peak());
}

TEST(Fit, SaysHowFarItFellShort) {
  const auto kink = [](double x) { return std::abs(x); };
  const Fit fit =
      fit_polynomial(tabulate(kink, {-1, 1}), kEveryParity, 1e-9, {.degree = 32}).value();
  EXPECT_LE(largest_distance(fit.series(), kink, {-1, 1}), fit.error);
  EXPECT_LT(fit.error, 0.05);
}

TEST(Chebyshev, StretchesASeries) {
  const auto f = [](double x) { return std::polar(1.0, 300 * x); };
  const std::vector<Complex> series = interpolate(f, {-1, 1}, 400).chebyshev;
  EXPECT_LT(largest_distance(stretched(series, 0.9), [&](double x) { return f(0.9 * x); }, {-1, 1}),
            1e-11);
}

TEST(LongFit, HoldsToWhatItForecasts) {
  const std::vector<std::tuple<ScalarFunction, std::vector<Interval>, double>> cases{
      {[](double x) { return x / (x * x + 4e-6); }, {{0, 0.4}}, 1e-5},
      {[](double x) { return std::log(x); }, {{1e-3, 0.9999}}, 1e-7},
      {[](double x) { return 1 / (x + 2e-3); }, {{0, 1}}, 1e-3},
      {[](double x) { return std::sqrt(x); }, {{0, 0.7}}, 8e-3},
      {[](double x) { return std::abs(x - 0.3); }, {{-1, 1}}, 1e-4},
      {[](double x) { return std::exp(Complex(-900 * x, 3000 * x)); }, {{-0.002, 0.01}}, 1e-4},
      {[](double x) { return x == 0.5 ? 1 : 0; }, {{-0.7, 0.497}, {0.5, 0.5}, {0.502, 1}}, 1e-4}};
  for (const auto& [f, bands, tolerance] : cases) {
    std::vector<Piece> target;
    for (const Interval band : bands) std::ranges::move(tabulate(f, band), back_inserter(target));
    const Fit fit = fit_long_polynomial(target, kEveryParity, tolerance, HUGE_VAL).value();
    const std::vector<Complex> series = fit.series();
    SCOPED_TRACE(fit.degree);
    EXPECT_LE(fit.error, 1.05 * tolerance * largest_value(target));
    double worst = 0;
    for (const Piece& piece : target) {
      for (int i = 0; i <= 41; ++i) {
        const double x = std::lerp(piece.on.low, piece.on.high, i / 41.0);
        worst = std::max(worst, std::abs(chebyshev_sum(series, x) - f(x)));
      }
    }
    EXPECT_LE(worst, fit.error);
    EXPECT_GE(worst, fit.error / 4);
    const Fit measured(series, 0);
    ASSERT_EQ(measured.parts.size(), fit.parts.size());
    for (std::size_t i = 0; i < fit.parts.size(); ++i) {
      EXPECT_LE(0.995 * measured.parts[i].height, fit.parts[i].height);
    }
    EXPECT_LE(fit.cost(), 1.05 * measured.cost());
    EXPECT_LE(measured.slope.in_angle, fit.slope.in_angle);
  }
}

TEST(LongFit, ComesNearTheBestPolynomialForTheInverse) {
  for (const double gap : {1e-3, 1e-9}) {
    std::vector<Piece> target;
    for (int power = 0; std::ldexp(gap, power) < 1; ++power) {
      const double low = std::ldexp(gap, power);
      target.push_back(
          interpolate([](double x) { return 1 / x; }, {low, std::min(2 * low, 1.0)}, 24));
    }
    const Fit fit = fit_long_polynomial(target, std::array{Parity::Odd}, 1e-4, HUGE_VAL).value();
    const InversePolynomial best = inverse_polynomial(gap, fit.error);
    EXPECT_LT(fit.cost() / (best.degree * best.peak()), 1.15);
  }
}

TEST(ClosedForms, WaveBoundIsTrueAndClose) {
  for (const double tau : {1e-3, 0.7, -9.0, 300.0}) {
    for (const double tolerance : {1e-2, 1e-9}) {
      const WavePolynomial wave(tau, tolerance);
      const double error = largest_distance(
          wave.chebyshev(), [&](double x) { return std::polar(1.0, -tau * x); }, {-1, 1});
      EXPECT_LE(error, wave.error() + 1e-12);
      EXPECT_GE(error, wave.error() / 3);
    }
  }
}

TEST(ClosedForms, FilterAndItsReciprocal) {
  for (const auto& [gap, shift] : {std::pair{0.1, 0.0}, {0.0, 0.01}, {0.2, 0.003}, {1.0, 5.0}}) {
    const FilterPolynomial filter(gap, shift, 1e-4);
    EXPECT_LE(largest_distance(filter.chebyshev(), nothing, {gap, 1}), filter.error() + 1e-13);
    const std::vector<Complex> series = filter.reciprocal();
    EXPECT_LE(largest_distance(series, [&](double x) { return 1 / (x * x + shift); }, {gap, 1}),
              1e-4 / (gap * gap + shift));
    expect_heights(series, {{false, false, filter.reciprocal_peak()}});
  }
}

TEST(ClosedForms, Steps) {
  const StepPolynomial window(0, {{{-0.4, -0.3}, 1}, {{0.8, 0.9}, -1}}, 1e-5);
  const std::vector<Complex> series = window.chebyshev();
  EXPECT_LE(window.error(), 1e-5);
  EXPECT_LE(largest_distance(series, nothing, {-1, -0.4}), window.error());
  EXPECT_LE(largest_distance(series, [](double) { return 1; }, {-0.3, 0.8}), window.error());
  EXPECT_LE(largest_distance(series, nothing, {0.9, 1}), window.error());
  expect_heights(series, window.parts());
}

}  // namespace
}  // namespace qlathe::numerics
