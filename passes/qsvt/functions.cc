#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "passes/qsvt/fitting.h"
#include "passes/qsvt/transforms.h"

namespace qlathe::passes {
namespace {

/// A polynomial given by its coefficients, as a piece. Horner's rule keeps terms that vanish at 0.
numerics::Piece as_piece(std::span<const ir::Complex> coefficients, ir::Interval on) {
  const double middle = (on.low + on.high) / 2;
  const double half = (on.high - on.low) / 2;
  std::vector<ir::Complex> series{0};
  for (const ir::Complex coefficient : coefficients | std::views::reverse) {
    std::vector<ir::Complex> next(series.size() + 1);
    for (std::size_t k = 0; k < series.size(); ++k) {
      next[k] += middle * series[k];
      next[k + 1] += half / 2 * series[k];
      next[k == 0 ? 1 : k - 1] += half / 2 * series[k];
    }
    next[0] += coefficient;
    series = std::move(next);
    while (series.size() > 1 && series.back() == 0.0) series.pop_back();
  }
  return {on, std::move(series)};
}

/// Bounds the rounding in as_piece, on an interval that reaches this far from 0.
double horner_rounding(std::span<const ir::Complex> coefficients, double reach) {
  double sum = 0;
  for (const ir::Complex coefficient : coefficients | std::views::reverse)
    sum = sum * reach + std::abs(coefficient);
  return 4 * std::numeric_limits<double>::epsilon() * static_cast<double>(coefficients.size()) *
         sum;
}

std::span<const numerics::Parity> parities_for(bool generalized) {
  return std::span(kAnyParity).first(generalized ? 2 : 3);
}

/// A generalized sequence applies a real and an imaginary part at once, and so has the lower alpha.
template <class Kind>
Constructions plain_and_generalized(const std::vector<ir::Complex>& terms,
                                    const ir::EncodingRef& encoding, const Options& options) {
  Constructions offered = just_one<Kind>(encoding, options);
  if (std::ranges::any_of(terms, [](ir::Complex z) { return z.real() != 0; }) &&
      std::ranges::any_of(terms, [](ir::Complex z) { return z.imag() != 0; })) {
    offered.push_back(std::make_unique<Kind>(encoding, options, true));
  }
  return offered;
}

/// The polynomial as it stands; or, if it grows so much beyond the spectrum that this pays, a fit
/// of higher degree that does not.
class GivenPolynomial : public FittedTransform<ir::Polynomial> {
 public:
  using FittedTransform::FittedTransform;

 private:
  std::optional<Approximation> design(const OperandBounds& operand, double tolerance) override {
    const std::vector<ir::Complex>& coefficients = form().coefficients;
    const numerics::Piece anywhere{{-kFar, kFar}, {0}};
    std::vector<numerics::Piece> target = on_spectrum({&anywhere, 1}, operand, form().spectrum);
    const ir::Interval on = target[0].on;
    const double rounding = horner_rounding(coefficients, std::max(-on.low, on.high));
    if (!std::isfinite(rounding))
      throw InputError("this polynomial overflows a double", "rescale the matrix");
    target[0].chebyshev = as_piece(coefficients, on).chebyshev;

    std::optional<numerics::Fit>& exact = exact_[operand.alpha];
    if (const double error = horner_rounding(coefficients, operand.alpha); !exact && error < kFar) {
      exact.emplace(as_piece(coefficients, {-operand.alpha, operand.alpha}).chebyshev, error);
    }
    std::optional<Approximation> fitted =
        fitter().design(target, parities_for(generalized()), operand, tolerance,
                        exact ? kWorthFitting * exact->cost() : HUGE_VAL);
    if (!fitted && !exact) return std::nullopt;
    if (!fitted) return design_of(*exact, numerics::largest_value(target) + rounding, operand);
    fitted->polynomial_error += rounding;
    return fitted;
  }

  static constexpr double kWorthFitting = 0.8;
  std::map<double, std::optional<numerics::Fit>> exact_;  ///< By the operand's alpha.
};

class FittedFunction : public FittedTransform<ir::Apply> {
 public:
  using FittedTransform::FittedTransform;

 private:
  std::optional<Approximation> design(const OperandBounds& operand, double tolerance) override {
    std::span<const numerics::Parity> parities = parities_for(generalized());
    if (form().acts != ir::Acts::OnEigenvalues) {
      parities = parities.subspan(form().acts == ir::Acts::AsOdd ? 1 : 0, 1);
    }
    std::optional<Approximation> fitted =
        fitter().design(on_spectrum(form().pieces, operand), parities, operand, tolerance);
    if (fitted) fitted->polynomial_error += tabulation_error_;
    return fitted;
  }

  /// From all of the pieces: f may be far larger where the operand's norm cuts them off.
  double tabulation_error_ =
      std::max(numerics::kTabulationError * numerics::largest_value(form().pieces),
               std::ranges::max(form().pieces, {}, &numerics::Piece::misfit).misfit);
};

}  // namespace

Constructions constructions(const ir::Polynomial& form, const ir::EncodingRef& encoding,
                            const Options& options) {
  return plain_and_generalized<GivenPolynomial>(form.coefficients, encoding, options);
}

Constructions constructions(const ir::Apply& form, const ir::EncodingRef& encoding,
                            const Options& options) {
  std::vector<ir::Complex> terms;
  for (const numerics::Piece& piece : form.pieces) {
    terms.insert(terms.end(), piece.chebyshev.begin(), piece.chebyshev.end());
  }
  return plain_and_generalized<FittedFunction>(terms, encoding, options);
}

}  // namespace qlathe::passes
