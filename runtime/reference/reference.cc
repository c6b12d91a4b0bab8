#include "runtime/reference/reference.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "numerics/linear_algebra.h"
#include "runtime/reference/algebra.h"
#include "runtime/reference/functions.h"
#include "runtime/reference/sparse_reference.h"
#include "runtime/reference/state_vector.h"
#include "runtime/reference/subsets.h"
#include "runtime/reference/transforms.h"
#include "runtime/reference/walks.h"
#include "support/error.h"

namespace qlathe::runtime {
namespace {

using numerics::Matrix;

class ReferenceEvaluator {
 public:
  Matrix run(const std::vector<ir::EncodingRef>& order) {
    std::unordered_map<const ir::Encoding*, std::size_t> users;
    for (const ir::EncodingRef& encoding : order) {
      for (const ir::EncodingRef& operand : ir::operands(*encoding)) ++users[operand.get()];
    }
    for (const ir::EncodingRef& encoding : order) {
      values_[encoding.get()] =
          std::visit([&](const auto& form) { return value(*encoding, form); }, encoding->form);
      for (const ir::EncodingRef& operand : ir::operands(*encoding)) {
        if (--users[operand.get()] == 0) values_.erase(operand.get());
      }
    }
    return std::move(values_.at(order.back().get()));
  }

 private:
  const Matrix& of(const ir::EncodingRef& encoding) const { return values_.at(encoding.get()); }

  static Matrix value(const ir::Encoding& /*self*/, const ir::Data& data) { return *data.matrix; }

  static Matrix value(const ir::Encoding& self, const ir::SparseData& data) {
    Matrix matrix = Matrix::zeros(self.rows, self.cols);
    for (const auto& [row, col, entry] : *data.entries) matrix(row, col) = entry;
    return matrix;
  }

  template <class Form>
    requires std::same_as<Form, ir::Lookup> || FunctionForm<Form> || WalkForm<Form> ||
             ir::SubsetForm<Form>
  static Matrix value(const ir::Encoding& self, const Form& /*form*/) {
    return by_columns(std::make_shared<const ir::Encoding>(self));
  }

  Matrix value(const ir::Encoding& /*self*/, const ir::DenseFunction& form) const {
    return weighted_entries(form, of(form.operands[0]), of(form.operands[1]));
  }

  /// For a form that has a rule of its own in SparseReference.
  static Matrix by_columns(const ir::EncodingRef& encoding) {
    Matrix matrix = Matrix::zeros(encoding->rows, encoding->cols);
    SparseReference reference;
    for (std::size_t col = 0; col < matrix.cols; ++col) {
      for (const auto& [row, entry] : reference.apply(encoding, {{col, 1}}))
        matrix(row, col) = entry;
    }
    return matrix;
  }

  static Matrix value(const ir::Encoding& self, const ir::Identity& /*form*/) {
    return Matrix::identity(self.rows);
  }

  Matrix value(const ir::Encoding& self, const ir::Sum& sum) const {
    Matrix total = Matrix::zeros(self.rows, self.cols);
    for (const ir::Term& term : sum.terms) {
      const Matrix& part = of(term.operand);
      for (std::size_t i = 0; i < total.entries.size(); ++i) {
        total.entries[i] += term.coefficient * part.entries[i];
      }
    }
    return total;
  }

  /// From the narrower end, so that a chain that ends in a vector costs no matrix product.
  Matrix value(const ir::Encoding& self, const ir::Product& product) const {
    const std::vector<ir::EncodingRef>& factors = product.factors;
    const bool from_left = self.rows < self.cols;
    Matrix total = of(from_left ? factors.front() : factors.back());
    for (std::size_t i = 1; i < factors.size(); ++i) {
      total = from_left ? numerics::multiply(total, of(factors[i]))
                        : numerics::multiply(of(factors[factors.size() - 1 - i]), total);
    }
    return total;
  }

  Matrix value(const ir::Encoding& /*self*/, const ir::Adjoint& adjoint) const {
    return numerics::adjoint(of(adjoint.operand));
  }

  Matrix value(const ir::Encoding& /*self*/, const IsTransform auto& form) const {
    return transformed(form, of(form.operand));
  }

  static Matrix value(const ir::Encoding& self, const ir::Fourier& /*form*/) {
    if (self.cols == self.rows) return fourier_matrix(self.rows);
    return {self.rows, 1, std::vector<ir::Complex>(self.rows, 1 / std::sqrt(self.rows))};
  }

  template <class Form>
    requires requires(ir::Encoding self, Form form) { matrix_of(self, form, OperandMatrices()); }
  Matrix value(const ir::Encoding& self, const Form& form) const {
    return matrix_of(self, form,
                     [&](const ir::EncodingRef& operand) -> auto& { return of(operand); });
  }

  template <class Form>
    requires std::is_same_v<Form, ir::Norm> || std::is_same_v<Form, ir::Eigenvalue>
  static Matrix value(const ir::Encoding& /*self*/, const Form& /*form*/) {
    throw InputError("a norm or an eigenvalue is no encoding", "it can only be estimated");
  }

  std::unordered_map<const ir::Encoding*, Matrix> values_;
};

bool fits_densely(const ir::EncodingRef& part) {
  if (std::holds_alternative<ir::DenseFunction>(part->form)) {
    return is_worth_computing(part->rows, part->cols);
  }
  return part->rows <= kMaxReferenceSize * kMaxReferenceSize / part->cols;
}

/// A column that state_vector() gave up on.
std::optional<Matrix> multiplied_out(const ir::EncodingRef& encoding) {
  constexpr double kMostMultiplications = 2e10;
  const auto column = [&](SparseReference reference) -> std::optional<Matrix> {
    try {
      Matrix result = Matrix::zeros(encoding->rows, 1);
      for (const auto& [row, value] : reference.apply(encoding, {{0, 1}})) result(row, 0) = value;
      return result;
    } catch (const TooLarge&) {
      return std::nullopt;
    }
  };
  const std::vector<ir::EncodingRef> order = ir::post_order(encoding);
  // A short try, since a command that only counts should not wait for it.
  if (!std::ranges::all_of(order, fits_densely) || involves_subsets(encoding))
    return column(SparseReference(SparseReference::kMaxWork / 32));
  double multiplications = 0;
  for (const ir::EncodingRef& part : order) {
    const auto* product = std::get_if<ir::Product>(&part->form);
    for (std::size_t i = 1; product && i < product->factors.size(); ++i) {
      multiplications += 1.0 * std::min(part->rows, part->cols) * product->factors[i]->rows *
                         product->factors[i]->cols;
    }
  }
  const auto outgrows = [](const ir::EncodingRef& part) { return outgrows_operand(*part); };
  if (multiplications > kMostMultiplications || std::ranges::any_of(order, outgrows)) {
    if (auto result = column(SparseReference(SparseReference::kMaxWork, true))) return result;
  }
  return ReferenceEvaluator().run(order);
}

/// The norm needs only the entries that are not 0.
std::optional<Matrix> reference_norm(const ir::EncodingRef& column) {
  std::vector<ir::Complex> entries;
  if (std::optional<Matrix> direct = state_vector(*column)) {
    entries = std::move(direct->entries);
  } else if (column->rows <= kMaxReferenceSize * kMaxReferenceSize && !involves_subsets(column)) {
    std::optional<Matrix> whole = multiplied_out(column);
    if (!whole) return std::nullopt;
    entries = std::move(whole->entries);
  } else {
    try {
      SparseReference reference(SparseReference::kMaxWork / 8);
      for (const auto& entry : reference.apply(column, {{0, 1}})) entries.push_back(entry.second);
    } catch (const TooLarge&) {
      return std::nullopt;
    }
  }
  return Matrix{1, 1, {numerics::euclidean_norm(entries)}};
}

}  // namespace

std::optional<Matrix> dense_reference(const ir::EncodingRef& encoding) {
  const std::vector<ir::EncodingRef> order = ir::post_order(encoding);
  if (!std::ranges::all_of(order, fits_densely)) return std::nullopt;
  return ReferenceEvaluator().run(order);
}

std::optional<Matrix> reference_matrix(const ir::EncodingRef& encoding) {
  if (const auto* norm = std::get_if<ir::Norm>(&encoding->form))
    return reference_norm(norm->operand);
  if (encoding->cols > 1 || encoding->rows > kMaxReferenceSize * kMaxReferenceSize) {
    return dense_reference(encoding);
  }
  if (std::optional<Matrix> direct = state_vector(*encoding)) return direct;
  return multiplied_out(encoding);
}

}  // namespace qlathe::runtime
