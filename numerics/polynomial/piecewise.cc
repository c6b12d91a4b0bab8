#include "numerics/polynomial/piecewise.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "numerics/polynomial/chebyshev.h"
#include "support/error.h"

namespace qlathe::numerics {
namespace {

constexpr std::size_t kTermsPerPiece = 64;
constexpr std::size_t kMaxPieces = 1000;
constexpr unsigned kMaxHalvings = 200;
/// What is accepted of a piece that is too short to halve.
constexpr double kKinkError = 1e-7;

double point_in(Interval on, double unit) {
  return std::clamp(std::lerp(on.low, on.high, (unit + 1) / 2), on.low, on.high);
}

class Tabulator {
 public:
  Tabulator(const ScalarFunction& f, Interval whole, std::span<const Sample> known) : f_(f) {
    for (std::size_t i = 0; i < kSurveyPoints; ++i) {
      const double x = point_in(whole, -chebyshev_node(i, kSurveyPoints));
      survey_.push_back({x, f(x)});
    }
    for (const Sample& sample : known) {
      if (whole.low <= sample.x && sample.x <= whole.high) survey_.push_back(sample);
    }
    for (const Sample& sample : survey_) size_ = std::max(size_, std::abs(sample.y));
    // Cancellation inside f, as in 1 - cos(x), leaves noise that no piece can follow.
    for (const double tolerance : {kTabulationError, 1e-11, 1e-9, kKinkError}) {
      tolerance_ = tolerance;
      pieces.clear();
      if (cover(whole, 0)) return;
    }
    throw InputError(
        fmt::format("this function jumps, or varies too fast for a polynomial, near {:.6g}",
                    obstacle_),
        "smooth it, or use project(...) for a step");
  }

  std::vector<Piece> pieces;

 private:
  double misfit(const Piece& piece) const {
    double worst = 0;
    const auto compare = [&](double x, Complex y) {
      worst = std::max(worst, std::abs(piece(x) - y));
    };
    for (const double unit : {-1.0, -0.61, 0.03, 0.57, 1.0}) {
      compare(point_in(piece.on, unit), f_(point_in(piece.on, unit)));
    }
    for (const auto& [x, y] : survey_) {
      if (piece.on.low <= x && x <= piece.on.high) compare(x, y);
    }
    return worst;
  }

  bool cover(Interval on, unsigned halvings) {
    Piece piece = interpolate(f_, on, kTermsPerPiece);
    std::vector<Complex>& terms = piece.chebyshev;
    while (terms.size() > 1 && std::abs(terms.back()) <= tolerance_ * size_ / 64) {
      terms.pop_back();
    }
    // Rounding x moves f by its slope, and no piece can do better than that.
    const double middle = point_in(on, 0);
    const double spacing = std::max(std::abs(on.low), std::abs(on.high)) * 0x1p-52;
    const double slope = on.low < on.high ? slope_of(terms).within(0) * 2 / (on.high - on.low) : 0;
    const bool last = halvings == kMaxHalvings || middle <= on.low || middle >= on.high;
    const double noise = std::min(kKinkError, last ? 1 : 8 * spacing * slope / size_);
    piece.misfit = misfit(piece);
    if (piece.misfit <= std::max(tolerance_, noise) * size_) {
      pieces.push_back(std::move(piece));
      return true;
    }
    obstacle_ = middle;
    return !last && pieces.size() < kMaxPieces && cover({on.low, middle}, halvings + 1) &&
           cover({middle, on.high}, halvings + 1);
  }

  const ScalarFunction& f_;
  std::vector<Sample> survey_;
  double size_ = 1e-300;
  double tolerance_ = 0;
  double obstacle_ = 0;
};

}  // namespace

Complex Piece::operator()(double x) const {
  const double unit = on.low < on.high ? ((x - on.low) - (on.high - x)) / (on.high - on.low) : 0;
  return chebyshev_sum(chebyshev, std::clamp(unit, -1.0, 1.0));
}

Piece interpolate(const ScalarFunction& f, Interval on, std::size_t terms) {
  std::vector<Complex> values(std::bit_ceil(terms));
  for (std::size_t j = 0; j < values.size(); ++j) {
    values[j] = f(point_in(on, chebyshev_node(j, values.size())));
  }
  Piece piece{on, chebyshev_series(values)};
  piece.chebyshev.resize(terms);
  return piece;
}

std::vector<Piece> tabulate(const ScalarFunction& f, Interval on, std::span<const Sample> known) {
  return Tabulator(f, on, known).pieces;
}

}  // namespace qlathe::numerics
