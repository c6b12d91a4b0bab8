#include "frontend/qla/solution_state.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "frontend/qla/factors.h"
#include "numerics/linear_algebra.h"

namespace qlathe::frontend::qla {
namespace {

/// The accuracy, for a unit vector, at which two ways are compared.
constexpr double kUsualAccuracy = 0.01;
constexpr double kNormSlack = 1e-12;

struct LinearSystem {
  ir::EncodingRef inverse;
  ir::EncodingRef right_side;
  double length = 0;  ///< Of the right side.

  const ir::Inverse& form() const { return std::get<ir::Inverse>(inverse->form); }
  double longest_solution() const { return length / form().min_singular; }
};

std::optional<LinearSystem> system_behind(Call& call, const ir::EncodingRef& vector) {
  const std::vector<ir::EncodingRef> factors = factors_of(vector);
  const auto* form = std::get_if<ir::Inverse>(&factors.front()->form);
  if (vector->cols != 1 || vector->rows == 1 || factors.size() < 2 || !form || form->drops_zeros ||
      form->operand->rows != form->operand->cols) {
    return std::nullopt;
  }
  const ir::EncodingRef right_side = product_of(std::span(factors).subspan(1));
  const std::optional<numerics::Matrix> entries = call.ledger.host().matrix(right_side);
  const double length = entries ? numerics::euclidean_norm(entries->entries) : 0;
  if (!(length > 0)) return std::nullopt;
  return LinearSystem{factors.front(), right_side, length};
}

/// 1 on the kernel of a matrix, and `elsewhere` on its other singular values, which lie in `rest`.
ir::EncodingRef about_kernel(ir::EncodingRef matrix, ir::Interval rest, double elsewhere,
                             ir::Promises promises) {
  return ir::transform(ir::Apply{std::move(matrix),
                                 ir::Acts::AsEven,
                                 {{{0, 0}, {1}}, {rest, {elsewhere}}},
                                 std::move(promises)});
}

/// For a guess t of the solution's norm that is no more than the longest solution's.
ir::EncodingRef reflected_solution(const LinearSystem& system, double t) {
  const std::uint64_t size = system.right_side->rows;
  const auto number = [](double value) { return ir::sum({{value, ir::identity(1)}}); };
  const ir::EncodingRef matrix =
      ir::block_matrix({{system.form().operand, number(system.length / t)}, {0, 1}, {0, 1}});
  const ir::EncodingRef right_side =
      ir::block_matrix({{system.right_side, number(system.length)}, {0, 1}, {0, 0}});
  const double length = std::sqrt(2.0) * system.length;
  const ir::EncodingRef across = about_kernel(
      ir::adjoint(right_side), {(1 - kNormSlack) * length, (1 + kNormSlack) * length}, 0,
      {{fmt::format("the norm {:.6g} of a linear system's right side", system.length),
        ir::Provenance::Computed}});
  const ir::EncodingRef reflection =
      about_kernel(ir::product({across, matrix}), {system.form().min_singular, 1e300}, -1,
                   ir::promises_of(*system.inverse));
  const ir::EncodingRef without_last =
      ir::block_matrix({{ir::identity(size), ir::sum({{0, ir::basis(0, size)}})}, {0, 0}, {0, 1}});
  return ir::product({without_last, reflection, ir::basis(size, size + 1)});
}

/// In proportion to its alpha times its T count, for a vector of about this norm.
double cost_of(Call& call, const ir::EncodingRef& vector, double norm) {
  return call.ledger.host().forecast(
      {.operand = ir::norm_of(vector), .within = kUsualAccuracy * norm, .real_part_only = true});
}

/// A reference value is not given up to save gates.
bool keeps_reference(Call& call, const ir::EncodingRef& before, const ir::EncodingRef& after) {
  return call.ledger.host().matrix(after) || !call.ledger.host().matrix(before);
}

}  // namespace

ir::EncodingRef cheapest_amplification(Call& call, const ir::Amplify& form) {
  ir::EncodingRef plain = ir::transform(form);
  const std::optional<LinearSystem> system = system_behind(call, form.operand);
  if (!system) return plain;
  const double most = std::min(form.max_norm.value_or(HUGE_VAL), system->longest_solution());
  const double ratio = std::min(1.0, form.min_norm / most);
  ir::EncodingRef reflected = ir::transform(
      ir::Amplify{reflected_solution(*system, most * std::sqrt(ratio)),
                  (1 - kNormSlack) * 2 * std::sqrt(ratio) / (1 + ratio), 1, form.promises});
  const bool pays = cost_of(call, reflected, 1) < cost_of(call, plain, 1);
  return pays && keeps_reference(call, plain, reflected) ? reflected : plain;
}

ir::EncodingRef cheapest_to_sample(Call& call, const ir::EncodingRef& vector, double min_norm) {
  const std::optional<LinearSystem> system = system_behind(call, vector);
  if (!system) return vector;
  const double most = system->longest_solution();
  ir::EncodingRef reflected = reflected_solution(*system, std::min(min_norm, most));
  // The runs go with the square of alpha, and that of an inverse is at least the longest solution.
  const bool pays = cost_of(call, reflected, 1) < cost_of(call, vector, min_norm) * most / min_norm;
  return pays && keeps_reference(call, vector, reflected) ? reflected : vector;
}

}  // namespace qlathe::frontend::qla
