#include "runtime/reference/transforms.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "numerics/linear_algebra.h"

namespace qlathe::runtime {
namespace {

using numerics::Complex;
using numerics::Matrix;

/// left f(values) right^dagger.
template <class Function>
Matrix recomposed(numerics::Svd factors, Function f) {
  for (std::size_t col = 0; col < factors.values.size(); ++col) {
    const Complex value = f(factors.values[col]);
    for (std::size_t row = 0; row < factors.left.rows; ++row) factors.left(row, col) *= value;
  }
  return numerics::multiply(factors.left, numerics::adjoint(factors.right));
}

/// A sample is preferred, since the pieces lose values far below their largest.
Complex function_at(const ir::Apply& form, double x) {
  constexpr double kRounding = 1e-12;
  if (!form.samples.empty()) {
    const auto gap = [x](const numerics::Sample& sample) { return std::abs(sample.x - x); };
    const numerics::Sample nearest = std::ranges::min(form.samples, {}, gap);
    const double size = std::max(-form.samples.front().x, form.samples.back().x);
    if (gap(nearest) <= kRounding * size) return nearest.y;
  }
  const auto distance = [x](const numerics::Piece& p) {
    return std::max(p.on.low - x, x - p.on.high);
  };
  return (*std::ranges::min_element(form.pieces, {}, distance))(x);
}

}  // namespace

Matrix transformed(const ir::Inverse& form, const Matrix& operand) {
  if (operand.rows == operand.cols && !form.drops_zeros) {
    return numerics::solve(operand, Matrix::identity(operand.rows));
  }
  return recomposed(numerics::svd(numerics::adjoint(operand)),
                    [&](double s) { return s > form.min_singular / 2 ? 1 / s : 0; });
}

Matrix transformed(const ir::GramInverse& form, const Matrix& operand) {
  Matrix gram = numerics::multiply(numerics::adjoint(operand), operand);
  for (std::size_t i = 0; i < gram.rows; ++i) gram(i, i) += form.shift;
  return numerics::solve(gram, Matrix::identity(gram.rows));
}

Matrix transformed(const ir::Kernel& form, const Matrix& operand) {
  numerics::Svd factors = numerics::svd(operand);
  factors.left = factors.right;
  Matrix result =
      recomposed(std::move(factors), [&](double s) { return s < form.gap / 2 ? 0.0 : -1.0; });
  for (std::size_t i = 0; i < result.rows; ++i) result(i, i) += 1;
  return result;
}

Matrix transformed(const ir::Polynomial& form, const Matrix& operand) {
  return recomposed(numerics::eigendecomposition(operand), [&](double x) {
    Complex sum = 0;
    for (const Complex coefficient : form.coefficients | std::views::reverse)
      sum = sum * x + coefficient;
    return sum;
  });
}

Matrix transformed(const ir::Apply& form, const Matrix& operand) {
  const auto f = [&](double x) { return function_at(form, x); };
  if (form.acts == ir::Acts::OnEigenvalues)
    return recomposed(numerics::eigendecomposition(operand), f);
  numerics::Svd factors = numerics::svd(operand);
  if (form.acts == ir::Acts::AsOdd) return recomposed(std::move(factors), f);
  // A wide matrix has more right singular vectors, all with the value 0.
  const Complex at_zero = operand.rows < operand.cols ? f(0) : 0;
  factors.left = factors.right;
  Matrix result = recomposed(std::move(factors), [&](double s) { return f(s) - at_zero; });
  for (std::size_t i = 0; i < result.rows; ++i) result(i, i) += at_zero;
  return result;
}

bool outgrows_operand(const ir::Encoding& encoding) {
  const auto* form = std::get_if<ir::Apply>(&encoding.form);
  return form && form->acts == ir::Acts::AsEven && form->operand->rows < form->operand->cols;
}

Matrix even_function_times(const ir::Apply& form, const numerics::Svd& factors, Matrix column,
                           bool adjoint) {
  const auto f = [&](double s) {
    const Complex value = function_at(form, s);
    return adjoint ? std::conj(value) : value;
  };
  Matrix weights = numerics::multiply(numerics::adjoint(factors.right), column);
  const Complex at_zero = f(0);
  for (std::size_t k = 0; k < weights.rows; ++k) weights(k, 0) *= f(factors.values[k]) - at_zero;
  const Matrix change = numerics::multiply(factors.right, weights);
  for (std::size_t i = 0; i < column.rows; ++i)
    column(i, 0) = at_zero * column(i, 0) + change(i, 0);
  return column;
}

Matrix transformed(const ir::Evolve& form, const Matrix& operand) {
  return recomposed(numerics::eigendecomposition(operand),
                    [&](double x) { return std::polar(1.0, -form.time * x); });
}

Matrix transformed(const ir::Project& form, const Matrix& operand) {
  return recomposed(numerics::eigendecomposition(operand), [&](double x) {
    return std::max(form.kept.low - x, x - form.kept.high) < form.gap / 2 ? 1.0 : 0.0;
  });
}

Matrix transformed(const ir::Amplify& /*form*/, const Matrix& operand) {
  return recomposed(numerics::svd(operand), [](double /*s*/) { return 1.0; });
}

Matrix fourier_matrix(std::size_t size) {
  Matrix result = Matrix::zeros(size, size);
  const auto n = static_cast<double>(size);
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t k = 0; k < size; ++k) {
      result(j, k) = std::polar(1 / std::sqrt(n),
                                2 * std::numbers::pi * static_cast<double>(j * k % size) / n);
    }
  }
  return result;
}

}  // namespace qlathe::runtime
