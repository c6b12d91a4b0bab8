#include "frontend/qla/promises.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "frontend/qla/hermitian.h"
#include "numerics/linear_algebra.h"

namespace qlathe::frontend::qla {
namespace {

/// How far a computed value may be off, relative to the largest.
constexpr double kSpectrumRounding = 1e-13;
constexpr double kAsymmetryRounding = 1e-12;
/// A declared bound may be this much too bold, as one typed to ten digits is.
constexpr double kTypedRounding = 1e-9;

/// To three significant digits of itself or, if that is less, of `scale`: a computed promise only
/// sizes the circuit.
double rounded_down(double value, double scale = HUGE_VAL) {
  constexpr double kFinestScale = 1e-7;
  if (value == 0 || !std::isfinite(value)) return value;
  scale = std::clamp(scale, kFinestScale * std::abs(value), std::abs(value));
  const double steps = std::pow(10, 2 - std::floor(std::log10(scale)));
  return std::floor(value * steps + 1e-10) / steps;
}

/// `sign` is 1 for a lower bound and -1 for an upper one.
void require_true(std::string_view name, double bound, std::string_view quantity, double truth,
                  double sign, double rounding) {
  if (sign * (bound - truth) <= rounding + kTypedRounding * std::abs(truth)) return;
  throw InputError(fmt::format("{} = {} is false: {} is {:.10g}", name, bound, quantity, truth),
                   fmt::format("declare that value or {}, or leave {} out to have it computed",
                               sign > 0 ? "less" : "more", name));
}

}  // namespace

void require_hermitian(const numerics::Matrix& matrix, std::string_view role) {
  const double tolerance = kAsymmetryRounding * numerics::euclidean_norm(matrix.entries);
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t j = i; j < matrix.cols; ++j) {
      const double excess = std::abs(matrix(i, j) - std::conj(matrix(j, i)));
      if (excess <= tolerance) continue;
      throw InputError(fmt::format("{0} must be Hermitian, but its entry [{1}, {2}] is {3:.3g} "
                                   "from the conjugate of [{2}, {1}]",
                                   role, i, j, excess),
                       "use 0.5 * (H + adjoint(H)), or apply_singular for its singular values");
    }
  }
}

double promised(Ledger& ledger, const std::string& name, std::optional<double> declared,
                std::optional<double> truth, bool upper) {
  const double sign = upper ? -1 : 1;
  if (declared && truth) {
    require_true(name, *declared, "the true value", *truth, sign, 0);
    return *declared;
  }
  if (!declared && !truth) {
    throw InputError(fmt::format("{} is too dear to compute at this size", name),
                     fmt::format("declare a bound, with {} = ...", name));
  }
  const double value = declared ? *declared : sign * rounded_down(sign * *truth);
  ledger.note(
      fmt::format("{} = {:.6g} {}", name, value,
                  declared ? "is declared, and was not checked" : "was computed classically"));
  return value;
}

Spectrum::Spectrum(const Call& call, std::vector<double> values, std::string_view kind)
    : call_(call), values_(std::move(values)), kind_(kind) {
  if (!known()) return;
  std::ranges::sort(values_);
  rounding_ = kSpectrumRounding * std::max(-values_.front(), values_.back());
  std::ranges::replace_if(values_, [&](double x) { return std::abs(x) <= rounding_; }, 0.0);
}

Spectrum Spectrum::of_hermitian(const Call& call, std::size_t i) {
  const ir::EncodingRef operand = call.encoding(i);
  call.require(operand->rows == operand->cols, i, "Hermitian",
               "use apply_singular, or form adjoint(A) @ A");
  const std::optional<numerics::Matrix> matrix = call.ledger.host().matrix(operand);
  if (matrix) {
    // Where terms cancel, rounding may be all that is left of the entries.
    if (!known_hermitian(*operand)) require_hermitian(*matrix, call.role(i));
    return {call, numerics::eigenvalues(*matrix), "eigenvalue"};
  }
  Spectrum unknown(call, {}, "eigenvalue");
  if (!known_hermitian(*operand)) {
    unknown.promises_.push_back(
        {fmt::format("that {} is Hermitian", call.role(i)), ir::Provenance::Unchecked});
  }
  return unknown;
}

Spectrum Spectrum::of_singular_values(const Call& call, std::size_t i) {
  // The norm of a long column is known even where its entries are too many to hold.
  constexpr std::uint64_t kLongColumn = 1 << 12;
  const ir::EncodingRef operand = call.encoding(i);
  const std::optional<numerics::Matrix> matrix = call.ledger.host().matrix(
      operand->cols == 1 && operand->rows > kLongColumn ? ir::norm_of(operand) : operand);
  return {call, matrix ? numerics::singular_values(*matrix) : std::vector<double>(),
          "singular value"};
}

double Spectrum::bound(std::size_t i, double truth, std::string_view quantity, double sign,
                       double scale) {
  const std::string& name = call_.builtin.parameters[i];
  const bool given = call_.given(i);
  if (!given && !known()) {
    throw InputError(fmt::format("{} is too dear to compute for a matrix of this size", quantity),
                     fmt::format("declare a bound: {}(..., {} = ...)", call_.builtin.name, name));
  }
  const double value = given ? call_.real(i) : sign * rounded_down(sign * truth, scale);
  call_.require(!given || std::isfinite(value), i, "finite", "give a bound, or leave it out");
  if (given && known()) require_true(name, value, quantity, truth, sign, rounding_);
  promises_.push_back({fmt::format("{} = {:.10g} in {}", name, value, call_.builtin.name),
                       !given    ? ir::Provenance::Computed
                       : known() ? ir::Provenance::Declared
                                 : ir::Provenance::Unchecked});
  // A bound that rounding alone makes false is mended, so that no value lies beyond it.
  return known() ? sign * std::min(sign * value, sign * truth + rounding_) : value;
}

double Spectrum::lower_bound(std::size_t i, double truth, std::string_view quantity, double scale) {
  return bound(i, truth, quantity, 1, scale);
}

double Spectrum::upper_bound(std::size_t i, double truth, std::string_view quantity, double scale) {
  return bound(i, truth, quantity, -1, scale);
}

ir::Interval Spectrum::range(std::size_t i, double scale) {
  const double low = least([](double x) { return x; });
  const double high = -least([](double x) { return -x; });
  if (high - low > rounding_) scale = std::min(scale, high - low);
  ir::Interval interval{lower_bound(i, low, fmt::format("the smallest {}", kind_), scale),
                        upper_bound(i + 1, high, fmt::format("the largest {}", kind_), scale)};
  // Two true bounds on one value may cross by rounding.
  if (known()) interval.high = std::max(interval.low, interval.high);
  call_.require(interval.low <= interval.high, i, "at most " + call_.role(i + 1),
                "give the lower end first");
  return interval;
}

std::optional<ir::Interval> Spectrum::range_if_any(std::size_t i) {
  if (!known() && !call_.given(i) && !call_.given(i + 1)) return std::nullopt;
  return range(i);
}

void Spectrum::note_computed(std::string_view name, double value) {
  promises_.push_back({fmt::format("{} = {:.6g} in {}", name, value, call_.builtin.name),
                       ir::Provenance::Computed});
}

double Spectrum::least(const std::function<double(double)>& f) const {
  double smallest = HUGE_VAL;
  for (const double value : values_) smallest = std::min(smallest, f(value));
  return smallest;
}

ir::EncodingRef Spectrum::transform(ir::EncodingRef operand, ir::Acts acts,
                                    const numerics::ScalarFunction& f,
                                    std::vector<ir::Interval> intervals) const {
  std::erase_if(intervals, [](ir::Interval on) { return on.low > on.high; });
  std::vector<double> points = values_;
  if (known() && acts == ir::Acts::AsEven && operand->rows < operand->cols) {
    points.insert(points.begin(), 0);
  }
  ir::Apply form{std::move(operand), acts, {}, promises_};
  for (const ir::Interval on : intervals) {
    for (const double point : points) {
      const double x = std::clamp(point, on.low, on.high);
      if (std::abs(x - point) > 2 * rounding_) continue;
      if (!form.samples.empty() && x <= form.samples.back().x) continue;
      try {
        form.samples.push_back({x, f(x)});
      } catch (const InputError&) {
        continue;  // The pieces bridge a gap like that of sin(x) / x, and refuse a pole.
      }
    }
    std::ranges::move(numerics::tabulate(f, on, form.samples), std::back_inserter(form.pieces));
  }
  return ir::transform(std::move(form));
}

}  // namespace qlathe::frontend::qla
