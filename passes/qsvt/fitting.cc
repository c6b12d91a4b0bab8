#include "passes/qsvt/fitting.h"

#include <algorithm>
#include <mutex>
#include <numbers>
#include <string>
#include <unordered_map>

#include "numerics/polynomial/long_fit.h"
#include "support/error.h"

namespace qlathe::passes {
namespace {

/// How far beyond the bound on its norm rounding may put a promise about the operand.
constexpr double kNormRounding = 1 + 1e-9;
/// A piece this near the promised spectrum, as a share of that norm, may hold an eigenvalue.
constexpr double kSpectrumRounding = 1e-12;
constexpr std::size_t kMostRememberedFits = 1024;

using FitRef = std::shared_ptr<const numerics::Fit>;

/// Null if the tolerance is out of reach at this cost.
FitRef cheapest_fit(std::span<const numerics::Piece> target,
                    std::span<const numerics::Parity> parities, double tolerance, double cost) {
  const double size = numerics::largest_value(target);
  const auto short_degree = static_cast<double>(numerics::FitLimits().degree);
  std::optional<numerics::Fit> best;
  const auto keep = [&](std::optional<numerics::Fit> fit) {
    if (!fit || fit->error > 2 * std::max(tolerance, 1e-13) * size) return;
    cost = fit->cost();
    best = std::move(fit);
  };
  const auto try_short = [&] { keep(fit_polynomial(target, parities, tolerance, {.cost = cost})); };
  const auto try_long = [&] { keep(fit_long_polynomial(target, parities, tolerance, cost)); };
  if (numerics::rough_degree(target, tolerance) < 2 * short_degree) {
    try_short();
    if (cost > 1.5 * short_degree * size) try_long();
  } else {
    try_long();
    if (!best || static_cast<double>(best->degree) < 1.5 * short_degree) try_short();
  }
  return best ? std::make_shared<const numerics::Fit>(*std::move(best)) : nullptr;
}

FitRef remembered_fit(std::span<const numerics::Piece> target,
                      std::span<const numerics::Parity> parities, double tolerance, double cost) {
  std::string key;
  const auto append = [&](const auto& items) {
    const std::span bytes = std::as_bytes(std::span(items));
    key += std::to_string(bytes.size()) + ':';
    key.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  append(parities);
  append(std::array{tolerance, cost});
  for (const auto& [on, chebyshev, misfit] : target) {
    append(std::array{on.low, on.high});
    append(chebyshev);
  }
  static std::mutex guard;
  static std::unordered_map<std::string, FitRef> fits;
  std::unique_lock lock(guard);
  if (const auto known = fits.find(key); known != fits.end()) return known->second;
  lock.unlock();
  FitRef fit = cheapest_fit(target, parities, tolerance, cost);
  lock.lock();
  if (fits.size() == kMostRememberedFits) fits.clear();
  return fits[std::move(key)] = std::move(fit);
}

}  // namespace

std::vector<numerics::Piece> on_spectrum(std::span<const numerics::Piece> pieces,
                                         const OperandBounds& operand,
                                         std::optional<ir::Interval> spectrum) {
  const ir::Interval promised = spectrum.value_or(ir::Interval{-kFar, kFar});
  std::vector<numerics::Piece> target;
  for (const numerics::Piece& piece : pieces) {
    const double low = std::max({piece.on.low, promised.low, -kNormRounding * operand.norm});
    const double high = std::min({piece.on.high, promised.high, kNormRounding * operand.norm});
    if (low - high > kSpectrumRounding * operand.norm) continue;
    const double start = std::min(low, piece.on.high);
    target.push_back(numerics::restricted(piece, {start, std::max(start, high)}));
  }
  if (target.empty()) {
    throw InputError("the promises of this transform are false: they leave its matrix no spectrum",
                     "declare bounds that hold, or leave them out to have them computed");
  }
  return target;
}

std::vector<numerics::Piece> on_block(std::vector<numerics::Piece> pieces, double alpha) {
  // A zero matrix may have any block, so the polynomial must be constant.
  if (alpha == 0) return {numerics::Piece{{-1, 1}, {pieces.front()(0)}}};
  for (numerics::Piece& piece : pieces) {
    piece.on = {std::clamp(piece.on.low / alpha, -1.0, 1.0),
                std::clamp(piece.on.high / alpha, -1.0, 1.0)};
  }
  return pieces;
}

// The block that is built need not be Hermitian, but its dilation is, and the even and the odd part
// are two blocks of the polynomial of that.
Approximation design_of(const numerics::Fit& fit, double norm, const OperandBounds& operand) {
  const bool mixed = fit.parts.front().odd != fit.parts.back().odd;
  const double slope = (mixed ? std::numbers::sqrt2 : 1) * fit.slope.within(operand.radius());
  return {{fit.degree, fit.parts, fit.series, fit.modulus},
          norm,
          fit.error,
          operand.error > 0 ? slope * operand.error / operand.alpha : 0};
}

std::optional<Approximation> Fitter::design(const std::vector<numerics::Piece>& target,
                                            std::span<const numerics::Parity> parities,
                                            const OperandBounds& operand, double tolerance,
                                            double cost) {
  // A fit for a larger alpha serves this one too, stretched. It is the room between the spectrum
  // and alpha that is rounded, since a spectrum that reaches alpha is the easier to follow.
  const double reach = std::max(-target.front().on.low, target.back().on.high);
  const OperandBounds fitted{reach < operand.alpha
                                 ? std::max(operand.alpha, reach + on_grid(operand.alpha - reach))
                                 : operand.alpha,
                             operand.error, std::min(reach, operand.norm)};
  const std::vector<numerics::Piece> scaled = on_block(target, fitted.alpha);
  Known& known = known_[{fitted.alpha, reach}];
  if (!known.norm) known.norm = numerics::largest_value(scaled);
  for (tolerance = std::max(whole_bits(tolerance), known.finest);; tolerance = known.finest) {
    if (const FitRef fit = remembered_fit(scaled, parities, tolerance, on_grid(cost))) {
      Approximation chosen = design_of(*fit, *known.norm, fitted);
      chosen.tolerance = tolerance;
      if (fitted.alpha > operand.alpha) {
        chosen.polynomial.series = [fit, factor = operand.alpha / fitted.alpha] {
          return numerics::stretched(fit->series(), factor);
        };
      }
      return chosen;
    }
    if (std::isfinite(cost) || tolerance >= 1) return std::nullopt;
    known.finest = std::min(1.0, 4 * tolerance);
  }
}

}  // namespace qlathe::passes
