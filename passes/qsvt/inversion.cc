#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numerics/polynomial/closed_forms.h"
#include "numerics/polynomial/inverse.h"
#include "passes/qsvt/design.h"
#include "passes/qsvt/transforms.h"
#include "support/error.h"

namespace qlathe::passes {
namespace {

constexpr double kLeastGap = 1e-12;

void require_conditioned(double condition) {
  if (2 * kLeastGap * condition <= 1) return;
  throw InputError(fmt::format("the condition number of this inverse (alpha / min_singular) is "
                               "{:.3g}, beyond what double precision can serve",
                               condition),
                   "add a multiple of the identity, or rescale the data");
}

template <class Series>
std::vector<ir::Complex> scaled_series(const Series& series, double factor) {
  std::vector<ir::Complex> result(series.begin(), series.end());
  for (ir::Complex& term : result) term *= factor;
  return result;
}

/// The best odd polynomial for 1/x, on singular values from the promise upwards, less the error of
/// the operand.
class Inversion : public Transform<ir::Inverse> {
 public:
  using Transform::Transform;

 private:
  std::optional<Approximation> design(const OperandBounds& operand, double tolerance) override {
    const double least = form().min_singular;
    require_conditioned(operand.alpha / least);
    const double gap = std::min(1.0, (least - operand.error) / operand.alpha);
    if (gap < kLeastGap) return std::nullopt;
    const numerics::InversePolynomial polynomial =
        numerics::inverse_polynomial(gap, tolerance / gap);
    const double height = polynomial.peak() / operand.alpha;
    // Wedin's bound for two pseudo-inverses of full rank.
    const bool square = form().operand->rows == form().operand->cols;
    const double wedin = 1 / least / (least - operand.error);
    double slope = (square ? 1 : std::numbers::sqrt2) * wedin;
    if (form().drops_zeros) {
      // A zero singular value may move off zero, where the polynomial's own slope holds it. The
      // rest is within two errors of the operand, and has its rank, for which Wedin has the golden
      // ratio.
      const auto slope_within = [&](double radius) {
        return numerics::operator_slope(static_cast<double>(polynomial.degree), height, radius) /
               operand.alpha;
      };
      slope = std::min(slope_within(operand.radius()),
                       slope_within(std::min(1.0, operand.error / operand.alpha)) +
                           2 * std::numbers::phi * wedin);
    }
    return Approximation{{polynomial.degree,
                          {{true, false, height}},
                          [=] { return scaled_series(polynomial.chebyshev(), 1 / operand.alpha); }},
                         1 / least,
                         polynomial.error() / operand.alpha,
                         slope * operand.error};
  }

  std::string description(const OperandBounds& operand) const override {
    return fmt::format("an inverse with condition number {:.3g} (alpha / min_singular)",
                       operand.alpha / form().min_singular);
  }
};

/// An even polynomial for 1 / (x^2 + shift) in the factor, whose degree grows as the square root of
/// the condition number. Source: Orsucci and Dunjko, arXiv:2101.11868.
class GramInversion : public Transform<ir::GramInverse> {
 public:
  using Transform::Transform;

 private:
  std::optional<Approximation> design(const OperandBounds& operand, double tolerance) override {
    const double least = form().min_singular;
    require_conditioned(operand.alpha / std::sqrt(least));
    const double moved = operand.error * (2 * operand.norm + operand.error);
    const double built_least = std::max(form().shift, least - moved);
    const double unit = operand.alpha * operand.alpha;
    if (built_least < kLeastGap * kLeastGap * unit) return std::nullopt;
    const numerics::FilterPolynomial filter(std::sqrt((built_least - form().shift) / unit),
                                            form().shift / unit, tolerance);
    return Approximation{{filter.degree - 2,
                          {{false, false, filter.reciprocal_peak() / unit}},
                          [=] { return scaled_series(filter.reciprocal(), 1 / unit); }},
                         1 / least,
                         filter.error() / built_least,
                         moved / least / built_least};
  }

  std::string description(const OperandBounds& operand) const override {
    return fmt::format("an inverse with condition number {:.3g} (alpha / min_singular)",
                       operand.alpha * operand.alpha / form().min_singular);
  }
};

}  // namespace

Constructions constructions(const ir::Inverse& /*form*/, const ir::EncodingRef& encoding,
                            const Options& options) {
  return just_one<Inversion>(encoding, options);
}

Constructions constructions(const ir::GramInverse& /*form*/, const ir::EncodingRef& encoding,
                            const Options& options) {
  return just_one<GramInversion>(encoding, options);
}

}  // namespace qlathe::passes
