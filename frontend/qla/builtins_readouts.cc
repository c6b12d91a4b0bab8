#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "frontend/qla/builtins.h"
#include "frontend/qla/elementary.h"
#include "frontend/qla/factors.h"
#include "frontend/qla/hermitian.h"
#include "frontend/qla/promises.h"
#include "frontend/qla/solution_state.h"
#include "ir/encoding.h"
#include "numerics/linear_algebra.h"

namespace qlathe::frontend::qla {
namespace {

constexpr double kMaxConfidence = 1 - 1e-8;
/// Up to this many numbers are read one by one unless asked otherwise, since gradient estimation
/// can be simulated only for two or three.
constexpr std::size_t kMostEntriesByDefault = 256;
constexpr std::size_t kMostScalarsForecast = 8;

double confidence_in(const Call& call, std::size_t i) {
  call.require(call.real(i) > 0 && call.real(i) <= kMaxConfidence, i,
               "above 0 and at most 1 - 1e-8", "give a probability, such as 0.95");
  return call.real(i);
}

double accuracy_in(const Call& call, std::size_t i) {
  call.require(call.given(i) && call.real(i) > 0 && std::isfinite(call.real(i)), i,
               "positive and finite", "give the error that you accept, such as 0.05");
  return call.real(i);
}

ir::EncodingRef column_in(const Call& call, std::size_t i) {
  call.require(call.encoding(i)->cols == 1, i, "an encoding of one column",
               "apply the matrix to a vector, as in A @ v");
  return call.encoding(i);
}

/// A classical lower bound on a vector's norm, in steps of a quarter of a bit.
double promised_norm(Call& call, const ir::EncodingRef& vector, std::string_view remedy) {
  const std::optional<numerics::Matrix> entries = call.ledger.host().matrix(vector);
  const double norm = entries ? numerics::euclidean_norm(entries->entries) : 0;
  if (!(norm > 0)) {
    throw InputError(entries ? "this is zero: it cannot be normalised"
                             : "its size is too dear to bound classically",
                     std::string(remedy));
  }
  const double bound = std::exp2(std::floor(4 * std::log2(norm)) / 4);
  call.ledger.note(fmt::format("a size of at least {:.3g} was computed classically", bound));
  return bound;
}

/// From arguments 1 and 3, `within` and `relative`.
double absolute_error(Call& call, const ir::EncodingRef& vector) {
  if (!call.given(3)) return accuracy_in(call, 1);
  call.require(!call.given(1), 1, "left out", "give either within or relative, not both");
  return accuracy_in(call, 3) * promised_norm(call, vector, "give an absolute error with within");
}

Number read_scalar(Call& call, const ir::EncodingRef& scalar, double within, double confidence) {
  return call.ledger.estimate({.operand = scalar,
                               .within = within,
                               .confidence = confidence,
                               .real_part_only = scalar->real || known_hermitian(*scalar)},
                              call.site);
}

void require_scalar(const Call& call, const ir::EncodingRef& encoding, const char* wanted) {
  call.require(encoding->rows == 1 && encoding->cols == 1, 0, wanted,
               "form a scalar, such as adjoint(u) @ A @ v");
}

/// Checks the promise that a scalar is real, to far below the accuracy of its readout.
void check_real(Call& call, const ir::EncodingRef& scalar, double within) {
  constexpr double kNegligible = 1e-6;
  const std::optional<numerics::Matrix> value = call.ledger.host().matrix(scalar);
  if (!value) return call.ledger.note("a scalar is promised to be real, and was not checked");
  const double imaginary = value->entries.front().imag();
  if (std::abs(imaginary) <= kNegligible * within) return;
  throw InputError(fmt::format("real = true is false: the imaginary part is {:.3g}", imaginary),
                   "leave it out, and take real(...) of the result");
}

Value estimate(Call& call) {
  const ir::EncodingRef scalar = call.encoding(0);
  require_scalar(call, scalar, "a 1 x 1 encoding");
  const double within = absolute_error(call, scalar);
  const double confidence = confidence_in(call, 2);
  if (!call.flag(4) || scalar->real || known_hermitian(*scalar)) {
    return read_scalar(call, scalar, within, confidence);
  }
  check_real(call, scalar, within);
  return call.ledger.estimate(
      {.operand = scalar, .within = within, .confidence = confidence, .real_part_only = true},
      call.site);
}

/// Each has an equal share of the error.
Value estimate_norms_along_axis(Call& call) {
  call.require(call.real(4) == 0 || call.real(4) == 1, 4, "0 or 1",
               "give 0 for the norm of each column, or 1 for that of each row");
  call.require(!call.given(3), 3, "left out", "with an axis, give within");
  const ir::EncodingRef norms =
      ir::norm_of(call.real(4) == 0 ? call.encoding(0) : ir::adjoint(call.encoding(0)));
  const auto count = static_cast<double>(norms->rows);
  const double confidence = confidence_in(call, 2);
  if (1 - (1 - confidence) / count > kMaxConfidence) {
    throw InputError(fmt::format("cannot read out {} norms at this confidence", norms->rows),
                     "read fewer, or lower the confidence");
  }
  return from_array(call.ledger.estimate_all({.operand = norms,
                                              .within = accuracy_in(call, 1) / std::sqrt(count),
                                              .confidence = confidence,
                                              .real_part_only = true},
                                             call.site));
}

Value estimate_norm(Call& call) {
  if (call.given(4)) return estimate_norms_along_axis(call);
  const ir::EncodingRef vector = column_in(call, 0);
  return call.ledger.estimate({.operand = ir::norm_of(vector),
                               .within = absolute_error(call, vector),
                               .confidence = confidence_in(call, 2),
                               .real_part_only = true},
                              call.site);
}

Value estimate_eigenvalue(Call& call) {
  const ir::EncodingRef matrix = call.encoding(0);
  const ir::EncodingRef drawn = ir::eigenvalue_of({matrix, call.encoding(1)});
  if (!Spectrum::of_hermitian(call, 0).known() && !known_hermitian(*matrix)) {
    call.ledger.note("a matrix is promised to be Hermitian, and was not checked");
  }
  return call.ledger.estimate({.operand = drawn,
                               .within = accuracy_in(call, 2),
                               .confidence = confidence_in(call, 3),
                               .real_part_only = true},
                              call.site);
}

/// Arguments 1 to 3 of a readout of several numbers: each has an equal share of the error.
class JointReadout {
 public:
  JointReadout(Call& call, std::size_t count)
      : call_(call),
        count_(static_cast<double>(count)),
        within_(accuracy_in(call, 1) / std::sqrt(count_)),
        confidence_(confidence_in(call, 2)),
        method_(call.given(3)                   ? call.text(3)
                : count > kMostEntriesByDefault ? "cheapest"
                                                : "entries") {
    call.require(method_ == "entries" || method_ == "gradient" || method_ == "cheapest", 3,
                 R"("entries", "gradient" or "cheapest")", "leave it out to have it chosen");
    if (count > kMaxRequests || (count > 0 && own_confidence() > kMaxConfidence)) {
      throw InputError(
          fmt::format("cannot read out {} numbers at this confidence", count),
          "read only the entries that you need, with estimate(adjoint(basis(i, n)) @ v)");
    }
    if (count < 2) method_ = "entries";
  }

  double within() const { return within_; }
  /// Of each, if they are read apart.
  double own_confidence() const { return 1 - (1 - confidence_) / count_; }
  ir::Estimate goal(const ir::EncodingRef& vector, bool real) const {
    return {
        .operand = vector, .within = within_, .confidence = confidence_, .real_part_only = real};
  }
  bool allows_gradient() const { return method_ != "entries"; }
  /// `other_cost` gives the T count of reading them one by one.
  bool takes_gradient(const ir::Estimate& row, const std::function<double()>& other_cost) const {
    return method_ == "gradient" ||
           (method_ == "cheapest" && call_.ledger.host().forecast(row) < other_cost());
  }

 private:
  Call& call_;
  double count_;
  double within_;
  double confidence_;
  std::string method_;
};

bool is_real(const ir::EncodingRef& scalar) { return scalar->real || known_hermitian(*scalar); }

Value estimate_all(Call& call) {
  constexpr const char* kWanted = "a list of 1 x 1 encodings";
  call.require(is<ListRef>(call.arguments[0]), 0, kWanted, "write them in [ ]");
  std::vector<ir::EncodingRef> scalars;
  for (const Value& item : std::get<ListRef>(call.arguments[0])->items) {
    require_scalar(call, scalars.emplace_back(to_encoding(item, call.role(0))), kWanted);
  }
  const JointReadout joint(call, scalars.size());
  if (joint.allows_gradient()) {
    const ir::Estimate row = joint.goal(row_of(scalars), std::ranges::all_of(scalars, is_real));
    const auto apart = [&] {
      const std::size_t stride = scalars.size() / kMostScalarsForecast + 1;
      double cost = 0;
      for (std::size_t i = 0; i < scalars.size(); i += stride) {
        const ir::Estimate one{scalars[i], joint.within(),     joint.own_confidence(), 1,
                               0,          is_real(scalars[i])};
        cost += call.ledger.host().forecast(one) *
                static_cast<double>(std::min(stride, scalars.size() - i));
      }
      return cost;
    };
    if (joint.takes_gradient(row, apart))
      return from_array(call.ledger.estimate_all(row, call.site));
  }
  return from_array(generate({scalars.size()}, [&](std::size_t i) {
    return read_scalar(call, scalars[i], joint.within(), joint.own_confidence());
  }));
}

Value tomography(Call& call) {
  const ir::EncodingRef vector = column_in(call, 0);
  const JointReadout joint(call, vector->rows);
  const ir::Estimate column = joint.goal(vector, vector->real);
  const ir::Estimate row = joint.goal(ir::adjoint(vector), vector->real);
  if (!joint.takes_gradient(row, [&] { return call.ledger.host().forecast(column); })) {
    return from_array(call.ledger.estimate_all(column, call.site));
  }
  const Array conjugates = call.ledger.estimate_all(row, call.site);
  return from_array(generate(conjugates.shape(),
                             [&](std::size_t i) { return elementary::conj(conjugates.at(i)); }));
}

/// Argument 3, checked where the norm can be computed.
double declared_norm(Call& call, const ir::EncodingRef& vector) {
  call.require(call.real(3) > 0 && std::isfinite(call.real(3)), 3, "positive and finite",
               "give a lower bound on the norm, or leave it out");
  std::optional<double> truth;
  if (const auto norm = call.ledger.host().matrix(ir::norm_of(vector)))
    truth = norm->entries[0].real();
  return promised(call.ledger, "min_norm", call.real(3), truth, false);
}

Value sample(Call& call) {
  const ir::EncodingRef vector = column_in(call, 0);
  const std::size_t shots = call.count(1);
  call.require(shots > 0, 1, "at least 1", "give the number of draws");
  call.require(vector->output_qubits() <= std::numeric_limits<double>::digits, 0,
               "a vector of at most 2**53 entries", "a larger index cannot be held exactly");
  constexpr const char* kRemedy = "declare a positive min_norm";
  double norm = call.given(3) ? declared_norm(call, vector) : promised_norm(call, vector, kRemedy);
  // A declared bound says nothing of any other vector.
  const ir::EncodingRef drawn = call.given(3) ? vector : cheapest_to_sample(call, vector, norm);
  if (drawn != vector) norm = promised_norm(call, drawn, kRemedy);
  const double error = (1 - confidence_in(call, 2)) / static_cast<double>(shots);
  return from_array(call.ledger.sample({ir::sum({{1 / norm, drawn}}), shots, error}, call.site));
}

}  // namespace

BuiltinTable readout_builtins() {
  const Number usual{0.95};
  // clang-format off
  return {
      {"estimate", {"scalar", "within", "confidence", "relative", "real"}, {None{}, usual, None{}, boolean(false)},
       "A readout of a 1 x 1 encoding, to an absolute or a relative error. `real` promises that it is real.", estimate},
      {"estimate_norm", {"v", "within", "confidence", "relative", "axis"}, {None{}, usual, None{}, None{}},
       "A readout of the 2-norm of a vector, or of the norms along an axis of a matrix.", estimate_norm},
      {"estimate_eigenvalue", {"H", "start", "within", "confidence"}, {usual},
       "An eigenvalue of a Hermitian matrix, drawn by its weight in start.", estimate_eigenvalue},
      {"estimate_all", {"scalars", "within", "confidence", "method"}, {usual, None{}},
       "Readouts of a list of 1 x 1 encodings, to an error in the 2-norm.", estimate_all},
      {"tomography", {"v", "within", "confidence", "method"}, {usual, None{}},
       "A readout of a vector itself, with its length and sign.", tomography},
      {"sample", {"v", "shots", "confidence", "min_norm"}, {usual, None{}},
       "Indices of a vector, each drawn by the squared size of its entry.", sample},
  };
  // clang-format on
}

}  // namespace qlathe::frontend::qla
