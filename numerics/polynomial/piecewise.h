#pragma once

#include <functional>
#include <span>
#include <vector>

#include "numerics/matrix.h"

namespace qlathe::numerics {

/// Closed, with low <= high.
struct Interval {
  double low = 0;
  double high = 0;
};

/// A function on an interval, as a Chebyshev series in the variable that runs over it from -1 to 1.
struct Piece {
  Interval on;
  std::vector<Complex> chebyshev;
  double misfit = 0;  ///< The most that it was seen to differ from the function that it tabulates.

  /// An x beyond the interval counts as its nearer end.
  Complex operator()(double x) const;
};

struct Sample {
  double x = 0;
  Complex y;
};

using ScalarFunction = std::function<Complex(double)>;

/// The first terms of the series that agrees with f at Chebyshev nodes: exact for a polynomial.
Piece interpolate(const ScalarFunction& f, Interval on, std::size_t terms);

constexpr double kTabulationError = 1e-13;
/// Samples of the whole interval that each piece must agree with, so that no narrow bump is missed.
constexpr std::size_t kSurveyPoints = 4096;

/// Ascending pieces that agree with f to kTabulationError of its largest value, or to its own
/// rounding if that is coarser. They shrink towards a kink. Throws InputError at a jump or a pole.
/// The `known` samples of f that lie in the interval are surveyed too.
std::vector<Piece> tabulate(const ScalarFunction& f, Interval on,
                            std::span<const Sample> known = {});

}  // namespace qlathe::numerics
