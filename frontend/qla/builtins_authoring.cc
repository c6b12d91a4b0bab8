#include <algorithm>
#include <cmath>
#include <optional>

#include "frontend/qla/builtins.h"
#include "frontend/qla/promises.h"
#include "ir/encoding.h"

namespace qlathe::frontend::qla {
namespace {

Value promise(Call& call) {
  std::optional<double> declared;
  if (call.given(1)) {
    declared = to_real(call.settled(1), "`" + call.text(0) + "`");
    call.require(std::isfinite(*declared), 1, "finite", "give a bound, or leave it out");
  }
  const Value computed = call.ledger.settle(call.invoke(2, {}));
  std::optional<double> truth;
  if (!is<None>(computed)) truth = to_real(computed, "a promise");
  try {
    return Number{promised(call.ledger, call.text(0), declared, truth, call.flag(3))};
  } catch (Error& error) {
    error.locate(call.site.location.place());
    throw;
  }
}

Value reference_entries(Call& call) {
  const std::optional<numerics::Matrix> matrix = call.ledger.host().matrix(call.encoding(0));
  if (!matrix) return None{};
  return from_matrix(*matrix, {matrix->rows, matrix->cols});
}

Value forecast(Call& call) {
  const ir::EncodingRef operand = call.encoding(0);
  call.require(operand->cols == 1, 0, "a 1 x 1 encoding or a column", "apply it to a vector");
  call.require(call.real(1) > 0, 1, "positive", "give the error that you accept, such as 0.05");
  return Number{
      call.ledger.host().forecast({.operand = operand->rows == 1 ? operand : ir::norm_of(operand),
                                   .within = call.real(1),
                                   .real_part_only = true})};
}

Value propagate(Call& call) {
  const ArrayRef x = call.array(1);
  RequestSet sources;
  bool known = true;
  for (std::size_t i = 0; i < x->size(); ++i) {
    const Number entry = x->at(i);
    if (entry.uncertainty) sources.merge(entry.uncertainty->sources);
    known = known && !is_nan(entry.reference());
  }
  const auto applied = [&](auto part) {
    const Array plain =
        generate(x->shape(), [&](std::size_t i) { return Number{part(x->at(i)), x->kind()}; });
    return to_array(call.invoke(0, {from_array(plain)}), "the result of `f`");
  };
  const ArrayRef value = applied([](const Number& entry) { return entry.value; });
  if (x->is_exact()) return from_array(*value);
  const ArrayRef reference =
      known ? applied([](const Number& entry) { return entry.reference(); }) : nullptr;
  call.require(!known || reference->shape() == value->shape(), 0, "a function whose shape is fixed",
               "return an array of the same shape for every input");
  const double radius = call.real(2);
  call.require(radius >= 0, 2, "0 or more", "give a bound on the error of each entry");
  return from_array(generate(value->shape(), [&](std::size_t i) {
    return Number{
        value->values()[i], std::max(value->kind(), Kind::Real),
        make_metered(Uncertainty{known ? reference->values()[i] : std::nan(""), radius, sources})};
  }));
}

/// The entries' uncertainties have one owner, which tells the ledger that they share their bound.
Value certified(Call& call) {
  const ArrayRef x = to_array(call.settled(0), call.role(0));
  const ArrayRef reference = to_array(call.settled(2), call.role(2));
  call.require(reference->shape() == x->shape(), 2, "of the same shape as `x`",
               "give the true value, computed classically");
  call.require(call.real(1) >= 0, 1, "0 or more", "give a bound on the 2-norm of the error");
  const auto shared = make_metered(MeteredVector<Uncertainty>(x->size()));
  return from_array(generate(x->shape(), [&](std::size_t i) {
    (*shared)[i] = {reference->values()[i], call.real(1)};
    return Number{x->values()[i], std::max(x->kind(), Kind::Real), {shared, &(*shared)[i]}};
  }));
}

}  // namespace

BuiltinTable authoring_builtins() {
  // clang-format off
  return {
      {"promise", {"name", "declared", "compute", "upper"}, {boolean(false)},
       "A lower or upper bound: `declared`, checked against compute(), or else computed and listed.",
       promise},
      {"entries", {"A"}, {},
       "An encoding's matrix, computed classically for a promise; none if that is too dear.",
       reference_entries},
      {"forecast", {"A", "within"}, {},
       "About how many T gates it takes to estimate a scalar or a column's norm; inf if none do.",
       forecast},
      {"propagate", {"f", "x", "within"}, {},
       "f(x) for readouts x, where you know that their errors move each entry by at most `within`.",
       propagate},
      {"certified", {"x", "within", "reference"}, {},
       "x with an error bar, where the program has proved its 2-norm error to be at most `within`.",
       certified},
      {"rival", {"name", "method"}, {},
       "Under `run --classical`, times method() and shows its answer beside the next output.",
       [](Call& call) {
         call.ledger.rival(call.text(0), [&] { return call.invoke(1, {}); });
         return None{};
       }},
      {"queries", {"count"}, {}, "Adds to the entries of the data that a rival has read.",
       [](Call& call) {
         call.ledger.count_queries(call.real(0));
         return None{};
       }},
  };
  // clang-format on
}

}  // namespace qlathe::frontend::qla
