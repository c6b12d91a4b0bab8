#include "runtime/reference/readouts.h"

#include <cmath>

#include "numerics/linear_algebra.h"
#include "runtime/reference/reference.h"

namespace qlathe::runtime {
namespace {

using numerics::Matrix;

std::optional<ir::Complex> drawn_eigenvalue(const ir::Eigenvalue& form,
                                            std::optional<double> result) {
  const std::optional<Matrix> matrix = reference_matrix(form.matrix());
  const std::optional<Matrix> start = reference_matrix(form.start());
  if (!matrix || !start) return std::nullopt;
  const numerics::Svd spectrum = numerics::eigendecomposition(*matrix);
  const Matrix overlaps = numerics::multiply(numerics::adjoint(spectrum.right), *start);
  const auto merit = [&](std::size_t i) {
    return result ? -std::abs(spectrum.values[i] - *result) : std::abs(overlaps(i, 0));
  };
  std::size_t best = 0;
  for (std::size_t i = 1; i < spectrum.values.size(); ++i) {
    if (merit(i) > merit(best)) best = i;
  }
  return spectrum.values[best];
}

std::vector<ir::Complex> column_norms(const ir::EncodingRef& encoding) {
  const std::optional<Matrix> matrix = reference_matrix(encoding);
  if (!matrix) return {};
  const Matrix columns = numerics::adjoint(*matrix);
  std::vector<ir::Complex> norms;
  norms.reserve(columns.rows);
  for (std::size_t i = 0; i < columns.rows; ++i) {
    norms.emplace_back(numerics::euclidean_norm(
        std::span(columns.entries).subspan(i * columns.cols, columns.cols)));
  }
  return norms;
}

}  // namespace

std::optional<ir::Complex> reference_value(const ir::Estimate& readout,
                                           std::optional<double> result) {
  const ir::Form& form = readout.operand->form;
  if (const auto* drawn = std::get_if<ir::Eigenvalue>(&form))
    return drawn_eigenvalue(*drawn, result);
  const std::optional<Matrix> matrix = reference_matrix(readout.operand);
  if (!matrix) return std::nullopt;
  return readout.real_part_only ? matrix->entries.front().real() : matrix->entries.front();
}

std::vector<ir::Complex> reference_values(const ir::Estimate& readout) {
  const ir::EncodingRef& operand = readout.operand;
  if (operand->rows == 1 && operand->cols == 1) {
    const std::optional<ir::Complex> value = reference_value(readout);
    return value ? std::vector{*value} : std::vector<ir::Complex>();
  }
  if (const auto* norm = std::get_if<ir::Norm>(&operand->form)) return column_norms(norm->operand);
  const bool is_row = operand->cols > 1;
  std::optional<Matrix> column = reference_matrix(is_row ? ir::adjoint(operand) : operand);
  if (!column) return {};
  for (ir::Complex& entry : column->entries) {
    entry.imag(readout.real_part_only ? 0 : is_row ? -entry.imag() : entry.imag());
  }
  return std::move(column->entries);
}

}  // namespace qlathe::runtime
