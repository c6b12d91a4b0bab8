#include "frontend/qla/number.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>

namespace qlathe::frontend::qla {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Kind arithmetic_kind(const Number& a, const Number& b) {
  return std::max({Kind::Real, a.kind, b.kind});
}

bool exact(const Number& a, const Number& b) { return !a.uncertainty && !b.uncertainty; }

// Real operands skip the complex formulas, which would turn an infinity into NaN.
Complex times(Complex a, Complex b) {
  return a.imag() == 0 && b.imag() == 0 ? Complex(a.real() * b.real()) : a * b;
}
Complex over(Complex a, Complex b) {
  if (b.imag() != 0) return a / b;
  return a.imag() == 0 ? Complex(a.real() / b.real()) : a / b.real();
}

/// A product of bounds, in which zero beats infinity.
double bound_product(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

/// The map of `factor * x + shift`, where `x` may have one and `constant` must be exact and real.
std::optional<AffineMap> remapped(const Number& x, const Number& constant, double factor,
                                  double shift) {
  if (constant.uncertainty || !constant.is_real() || !x.uncertainty->affine) return std::nullopt;
  const AffineMap& map = *x.uncertainty->affine;
  return AffineMap{factor * map.scale, factor * map.offset + shift};
}

std::optional<AffineMap> map_of_sum(const Number& a, const Number& b) {
  if (!a.uncertainty) return remapped(b, a, 1, a.value.real());
  if (!b.uncertainty) return remapped(a, b, 1, b.value.real());
  const Uncertainty& x = *a.uncertainty;
  const Uncertainty& y = *b.uncertainty;
  if (!x.affine || !y.affine || x.sources.ascending() != y.sources.ascending()) return std::nullopt;
  return AffineMap{x.affine->scale + y.affine->scale, x.affine->offset + y.affine->offset};
}

void check_divisor(const Number& divisor) {
  if (divisor.value != 0.0) return;
  if (divisor.uncertainty) {
    throw InputError("division by zero: the divisor comes from a readout that gave 0",
                     "ask for a smaller `within`, or test the readout before dividing");
  }
  throw InputError("division by zero",
                   "check the divisor; if it is a norm, a zero vector cannot be normalised");
}

/// std::fmod, which is slow, has a shortcut for whole numbers.
double truncated_rest(double a, double b) {
  const auto whole = [](double x) {
    return std::abs(x) < 0x1p53 && x == static_cast<double>(static_cast<std::int64_t>(x));
  };
  if (!whole(a) || !whole(b) || b == 0) return std::fmod(a, b);
  return static_cast<double>(static_cast<std::int64_t>(a) % static_cast<std::int64_t>(b));
}

double python_modulo(double a, double b) {
  const double rest = truncated_rest(a, b);
  if (rest == 0) return 0;
  return (rest < 0) == (b < 0) ? rest : rest + b;
}

double python_quotient(double a, double b) {
  const double rest = truncated_rest(a, b);
  const double towards_zero = std::round((a - rest) / b);
  return rest != 0 && (rest < 0) != (b < 0) ? towards_zero - 1 : towards_zero;
}

template <typename Holds>
Number compared(const Number& a, const Number& b, Holds holds) {
  Number result = boolean(holds(a.value, b.value));
  if (exact(a, b)) return result;
  const double slack = a.radius() + b.radius();
  const bool settled = slack == 0 || std::abs(a.value - b.value) > slack;
  result.uncertainty = derived(holds(a.reference(), b.reference()) ? 1 : 0, settled ? 0 : 1, a, b);
  return result;
}

template <typename Order>
Number ordered(const Number& a, const Number& b, Order order) {
  real_value(a, "ordering");
  real_value(b, "ordering");
  return compared(a, b, [&](Complex x, Complex y) { return order(x.real(), y.real()); });
}

/// NaN wins, as in NumPy.
template <typename Order>
Number extreme(const Number& a, const Number& b, Order order) {
  const auto pick = [&](double x, double y) { return std::isnan(x) || order(x, y) ? x : y; };
  Number result{pick(real_value(a, "ordering"), real_value(b, "ordering")),
                std::max(a.kind, b.kind)};
  if (exact(a, b)) return result;
  const double x = a.value.real();
  const double y = b.value.real();
  const double radius = std::max(pick(x + a.radius(), y + b.radius()) - result.value.real(),
                                 result.value.real() - pick(x - a.radius(), y - b.radius()));
  result.uncertainty = derived(pick(a.reference().real(), b.reference().real()), radius, a, b);
  return result;
}

}  // namespace

void RequestSet::merge(const RequestSet& other) {
  if (other.runs_.empty()) return;
  // New requests come last, so the runs that end before them stay where they are.
  const auto touched = std::ranges::lower_bound(runs_, other.runs_.front().first, {},
                                                [](const auto& run) { return run.second; });
  decltype(runs_) later;
  later.reserve((runs_.end() - touched) + other.runs_.size());
  std::merge(touched, runs_.end(), other.runs_.begin(), other.runs_.end(),
             std::back_inserter(later));
  runs_.erase(touched, runs_.end());
  for (const auto& run : later) {
    if (runs_.empty() || runs_.back().second < run.first) runs_.push_back(run);
    runs_.back().second = std::max(runs_.back().second, run.second);
  }
}

std::vector<std::size_t> RequestSet::ascending() const {
  std::vector<std::size_t> requests;
  for (const auto& [first, end] : runs_) {
    for (std::size_t request = first; request < end; ++request) requests.push_back(request);
  }
  return requests;
}

bool is_nan(Complex value) { return std::isnan(value.real()) || std::isnan(value.imag()); }
bool is_finite(Complex value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

std::string to_string(const Number& number) {
  if (number.kind == Kind::Boolean) return number.value == 0.0 ? "false" : "true";
  if (number.is_real()) return fmt::format("{}", number.value.real());
  return fmt::format("{}{:+}j", number.value.real(), number.value.imag());
}

double real_value(const Number& number, std::string_view action) {
  if (number.is_real()) return number.value.real();
  throw InputError(
      fmt::format("{} needs a real number, but {} is complex", action, to_string(number)),
      "take real(...) or abs(...) first");
}

void require_unrounded(double value, std::string_view action) {
  if (std::isnan(value) || std::abs(value) < 0x1p53) return;
  throw InputError(fmt::format("{} needs every digit, but {} is past 2**53, where whole numbers "
                               "are rounded",
                               action, value),
                   "keep the numbers smaller, for example by taking % after each step");
}

UncertaintyRef derived(Complex reference, double radius, const Number& a, const Number& b,
                       std::optional<AffineMap> affine) {
  spend(4 * kStep);
  Uncertainty result{reference, std::isnan(radius) ? kInfinity : radius, {}, affine};
  if (a.uncertainty) result.sources = a.uncertainty->sources;
  if (b.uncertainty) result.sources.merge(b.uncertainty->sources);
  return make_metered(std::move(result));
}

Number add(const Number& a, const Number& b) {
  Number result{a.value + b.value, arithmetic_kind(a, b)};
  if (exact(a, b)) return result;
  result.uncertainty =
      derived(a.reference() + b.reference(), a.radius() + b.radius(), a, b, map_of_sum(a, b));
  return result;
}

Number negate(const Number& a) {
  // Subtracting leaves no negative zero, which would pick the far side of a branch cut.
  Number result{Complex() - a.value, std::max(Kind::Real, a.kind)};
  if (!a.uncertainty) return result;
  result.uncertainty =
      derived(Complex() - a.reference(), a.radius(), a, {}, remapped(a, {}, -1, 0));
  return result;
}

Number subtract(const Number& a, const Number& b) { return add(a, negate(b)); }

Number multiply(const Number& a, const Number& b) {
  Number result{times(a.value, b.value), arithmetic_kind(a, b)};
  if (exact(a, b)) return result;
  const double radius = bound_product(std::abs(a.value), b.radius()) +
                        bound_product(std::abs(b.value) + b.radius(), a.radius());
  const auto map =
      a.uncertainty ? remapped(a, b, b.value.real(), 0) : remapped(b, a, a.value.real(), 0);
  result.uncertainty = derived(times(a.reference(), b.reference()), radius, a, b, map);
  return result;
}

Number divide(const Number& a, const Number& b) {
  check_divisor(b);
  Number result{over(a.value, b.value), arithmetic_kind(a, b)};
  if (exact(a, b)) return result;
  // (a + d) / (b + e) - a / b = (d - e a / b) / (b + e).
  const double least = std::abs(b.value) - b.radius();
  const double radius =
      least > 0 ? (a.radius() + std::abs(result.value) * b.radius()) / least : kInfinity;
  const auto map = a.uncertainty ? remapped(a, b, 1 / b.value.real(), 0) : std::nullopt;
  result.uncertainty = derived(over(a.reference(), b.reference()), radius, a, b, map);
  return result;
}

Number floor_divide(const Number& a, const Number& b) {
  check_divisor(b);
  Number result{python_quotient(real_value(a, "//"), real_value(b, "//"))};
  if (exact(a, b)) return result;
  const Number ratio = divide(a, b);
  const double radius =
      std::max(std::floor(ratio.value.real() + ratio.radius()) - result.value.real(),
               result.value.real() - std::floor(ratio.value.real() - ratio.radius()));
  result.uncertainty =
      derived(python_quotient(a.reference().real(), b.reference().real()), radius, a, b);
  return result;
}

Number modulo(const Number& a, const Number& b) {
  check_divisor(b);
  Number result{python_modulo(real_value(a, "%"), real_value(b, "%"))};
  require_unrounded(a.value.real(), "%");
  require_unrounded(result.value.real(), "%");
  if (exact(a, b)) return result;
  const double radius = subtract(a, multiply(b, floor_divide(a, b))).radius();
  result.uncertainty =
      derived(python_modulo(a.reference().real(), b.reference().real()), radius, a, b);
  return result;
}

Number minimum(const Number& a, const Number& b) { return extreme(a, b, std::less()); }
Number maximum(const Number& a, const Number& b) { return extreme(a, b, std::greater()); }

Number less(const Number& a, const Number& b) { return ordered(a, b, std::less()); }
Number less_equal(const Number& a, const Number& b) { return ordered(a, b, std::less_equal()); }
Number equal(const Number& a, const Number& b) { return compared(a, b, std::equal_to()); }
Number logical_not(const Number& a) { return equal(a, {}); }

}  // namespace qlathe::frontend::qla
