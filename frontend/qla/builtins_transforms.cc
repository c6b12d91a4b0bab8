#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "frontend/qla/builtins.h"
#include "frontend/qla/gibbs.h"
#include "frontend/qla/inverse.h"
#include "frontend/qla/promises.h"
#include "frontend/qla/solution_state.h"
#include "ir/encoding.h"

namespace qlathe::frontend::qla {
namespace {

constexpr std::size_t kMaxCoefficients = 1000;
constexpr double kNoEnd = 1e300;

/// The first argument, which is a function, at x.
Complex value_at(const Call& call, double x) {
  const ArrayRef y = to_array(call.ledger.settle(call.invoke(0, {Number{x}})), "the result of f");
  if (y->size() != 1)
    throw InputError("f must return one number", "it is applied to each value in turn");
  return y->values()[0];
}

numerics::ScalarFunction finite_function(const Call& call) {
  return [&call](double x) {
    const Complex y = value_at(call, x);
    if (std::isfinite(std::abs(y))) return y;
    throw InputError(
        fmt::format("f({:.6g}) is not finite, and the promised spectrum reaches there", x),
        "shift the matrix, or declare closer bounds on its spectrum");
  };
}

Value polynomial(Call& call) {
  const ArrayRef list = to_array(call.settled(1), call.role(1));
  call.require(list->rank() == 1 && list->size() <= kMaxCoefficients, 1,
               fmt::format("a list of at most {} numbers", kMaxCoefficients),
               "give the constant term first; for a longer series, use apply");
  Spectrum spectrum = Spectrum::of_hermitian(call, 0);
  const std::optional<ir::Interval> range = spectrum.range_if_any(2);
  return ir::transform(ir::Polynomial{call.encoding(0),
                                      {list->values().begin(), list->values().end()},
                                      range,
                                      spectrum.promises()});
}

Value apply(Call& call) {
  Spectrum spectrum = Spectrum::of_hermitian(call, 1);
  const ir::Interval range = spectrum.range(2);
  std::vector<ir::Interval> intervals{range};
  if (call.given(4) || (spectrum.known() && range.low < 0 && range.high > 0)) {
    const double hole = spectrum.lower_bound(
        4, spectrum.least([](double x) { return std::abs(x); }), "the smallest singular value");
    if (hole > 0) {
      intervals = {{range.low, std::min(range.high, -hole)},
                   {std::max(range.low, hole), range.high}};
    }
  }
  return spectrum.transform(call.encoding(1), ir::Acts::OnEigenvalues, finite_function(call),
                            intervals);
}

/// A filter may be 0 nearly everywhere, so it is sampled as closely as it is tabulated.
bool looks_even(const Call& call, ir::Interval range, std::vector<double> points) {
  for (std::size_t i = 0; i < numerics::kSurveyPoints; ++i) {
    points.push_back(
        std::lerp(range.high, range.low, static_cast<double>(i) / numerics::kSurveyPoints));
  }
  double largest = 0;
  double asymmetry = 0;
  try {
    for (const double x : points) {
      const Complex y = value_at(call, x);
      const double change = std::abs(value_at(call, -x) - y);
      if (!std::isfinite(change)) return false;
      largest = std::max(largest, std::abs(y));
      asymmetry = std::max(asymmetry, change);
    }
    return asymmetry <= 1e-12 * largest;
  } catch (const InputError&) {
    return false;  // It has no value at negative numbers.
  }
}

Value apply_singular(Call& call) {
  const ir::EncodingRef operand = call.encoding(1);
  Spectrum spectrum = Spectrum::of_singular_values(call, 1);
  ir::Interval range = spectrum.range(2);
  range.low = std::max(range.low, 0.0);
  const std::string parity = call.given(4)                                ? call.text(4)
                             : looks_even(call, range, spectrum.values()) ? "even"
                                                                          : "odd";
  call.require(parity == "even" || parity == "odd", 4, R"("even" or "odd")",
               "leave it out to take that of f");
  std::vector<ir::Interval> intervals{range};
  if (parity == "even" && operand->rows < operand->cols && range.low > 0)
    intervals.insert(intervals.begin(), ir::Interval{0, 0});
  ir::EncodingRef result =
      spectrum.transform(operand, parity == "odd" ? ir::Acts::AsOdd : ir::Acts::AsEven,
                         finite_function(call), intervals);
  if (parity == "odd" && range.low == 0 && value_at(call, 0) != 0.0) {
    throw InputError(
        "f(0) must be 0: a singular value may be 0, and its vectors are then arbitrary",
        R"(declare a positive min_singular, or give parity = "even")");
  }
  return result;
}

Value evolve(Call& call) {
  const double time = call.real(1);
  return ir::transform(
      ir::Evolve{call.encoding(0), time, Spectrum::of_hermitian(call, 0).promises()});
}

Value project(Call& call) {
  const ir::Interval kept{std::max(call.real(1), -kNoEnd), std::min(call.real(2), kNoEnd)};
  call.require(kept.low <= kept.high, 1, "at most `high`", "give the lower end first");
  Spectrum spectrum = Spectrum::of_hermitian(call, 0);
  const double nearest = spectrum.least([&](double x) {
    const double distance = std::max(kept.low - x, x - kept.high);
    return distance > spectrum.rounding() ? distance : kNoEnd;
  });
  const double gap = spectrum.lower_bound(
      3, nearest, "the distance from [low, high] to the nearest other eigenvalue");
  const std::optional<ir::Interval> range = spectrum.range_if_any(4);
  return ir::transform(ir::Project{call.encoding(0), kept, gap, range, spectrum.promises()});
}

Value amplify(Call& call) {
  Spectrum spectrum = Spectrum::of_singular_values(call, 0);
  const ir::EncodingRef operand = call.encoding(0);
  const bool is_vector = operand->rows == 1 || operand->cols == 1;
  const double least = spectrum.least([](double x) { return x; });
  if (least == 0) {
    throw InputError(
        is_vector ? "cannot amplify a zero vector" : "cannot amplify a singular matrix",
        "every singular value must be positive");
  }
  ir::Amplify form{operand, spectrum.lower_bound(
                                1, least, is_vector ? "the norm" : "the smallest singular value")};
  if (call.given(2)) {
    form.max_norm =
        spectrum.upper_bound(2, -spectrum.least([](double x) { return -x; }), "the norm");
    if (spectrum.known()) form.max_norm = std::max(*form.max_norm, form.min_norm);
  }
  form.promises = spectrum.promises();
  return cheapest_amplification(call, form);
}

}  // namespace

BuiltinTable transform_builtins() {
  // clang-format off
  return {
      {"inverse", {"A", "min_singular", "cutoff"}, {None{}, None{}},
       "The inverse or pseudo-inverse. Singular values up to cutoff count as 0, and the rest are at least min_singular.", inverse},
      {"polynomial", {"H", "coefficients", "min_eigenvalue", "max_eigenvalue"}, {None{}, None{}},
       "A polynomial of a Hermitian encoding, with the constant term first.", polynomial},
      {"apply", {"f", "H", "min_eigenvalue", "max_eigenvalue", "min_singular"}, {None{}, None{}, None{}},
       "A function of a Hermitian encoding.", apply},
      {"apply_singular", {"f", "A", "min_singular", "max_singular", "parity"}, {None{}, None{}, None{}},
       "For A = W S V†: V f(S) V† if f is even, and else W f(S) V†.", apply_singular},
      {"evolve", {"H", "time"}, {}, "exp(-i H time), for a Hermitian encoding.", evolve},
      {"project", {"H", "low", "high", "gap", "min_eigenvalue", "max_eigenvalue"}, {None{}, None{}, None{}},
       "The projector on the eigenvalues from low to high; all others lie at least gap away.", project},
      {"amplify", {"v", "min_norm", "max_norm"}, {None{}, None{}},
       "v / norm(v); for a matrix, the same with every singular value 1.", amplify},
      {"gibbs", {"H", "beta", "purified", "min_eigenvalue", "max_eigenvalue", "min_trace"},
       {Number{0.0}, None{}, None{}, None{}},
       "exp(-beta H) over its trace; if purified, its square root laid out as a unit vector.", gibbs},
      {"qft", {"size"}, {}, "The quantum Fourier transform, whose size is a power of two.",
       [](Call& call) { return ir::fourier(call.count(0)); }},
  };
  // clang-format on
}

}  // namespace qlathe::frontend::qla
