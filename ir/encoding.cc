#include "ir/encoding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <unordered_set>
#include <utility>

#include "support/error.h"

namespace qlathe::ir {
namespace {

std::string shape(const Encoding& encoding) {
  return fmt::format("{} x {}", side_text(encoding.rows), side_text(encoding.cols));
}

bool finite(Complex value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

template <class Variant, class Visit>
void for_each_operand(Variant& variant, Visit visit) {
  std::visit(
      [&](auto& form) {
        if constexpr (requires { form.operand; }) visit(form.operand);
        if constexpr (requires { form.operands; }) std::ranges::for_each(form.operands, visit);
        if constexpr (requires { form.factors; }) std::ranges::for_each(form.factors, visit);
        if constexpr (std::is_same_v<std::remove_cvref_t<decltype(form)>, Sum>) {
          for (auto& term : form.terms) visit(term.operand);
        }
      },
      variant);
}

void visit_once(const EncodingRef& encoding, std::unordered_set<const Encoding*>& seen,
                std::vector<EncodingRef>& order) {
  if (!seen.insert(encoding.get()).second) return;
  for_each_operand(encoding->form,
                   [&](const EncodingRef& operand) { visit_once(operand, seen, order); });
  order.push_back(encoding);
}

}  // namespace

EncodingRef share(Encoding encoding) {
  for_each_operand(encoding.form, [&](const EncodingRef& operand) {
    encoding.real = encoding.real && operand->real;
    encoding.depth = std::max(encoding.depth, operand->depth + 1);
  });
  if (encoding.depth > kMaxEncodingDepth) {
    throw InputError(fmt::format("this encoding is nested more than {} deep", kMaxEncodingDepth),
                     "combine the arrays before encoding them, or pair the terms up as a tree");
  }
  return std::make_shared<const Encoding>(std::move(encoding));
}

EncodingRef encode(numerics::Matrix matrix, std::string method) {
  const std::size_t rows = matrix.rows;
  const std::size_t cols = matrix.cols;
  if (matrix.entries.empty()) {
    throw InputError("cannot encode an empty array", "check the slice or the file it came from");
  }
  if (power_of_two(index_bits(rows) + index_bits(cols)) > kMaxDataEntries) {
    throw InputError(fmt::format("a {} x {} array pads to more than the limit of {} entries", rows,
                                 cols, kMaxDataEntries),
                     "encode a smaller part of the data");
  }
  const auto bad = std::ranges::find_if_not(matrix.entries, finite);
  if (bad != matrix.entries.end()) {
    const auto index = static_cast<std::size_t>(bad - matrix.entries.begin());
    const bool missing = std::isnan(bad->real()) || std::isnan(bad->imag());
    throw InputError(fmt::format("cannot encode {} (row {}, column {}, counting from 0)",
                                 missing ? "NaN" : "infinity", index / cols, index % cols),
                     missing ? "drop rows that have gaps with drop_missing(...)"
                             : "rescale the data so that every entry is finite");
  }
  if (std::ranges::all_of(matrix.entries, [](Complex entry) { return entry == 0.0; })) {
    throw InputError(fmt::format("cannot encode a zero {}: it cannot be normalised",
                                 rows == 1 || cols == 1 ? "vector" : "matrix"),
                     "at least one entry must differ from zero");
  }
  const bool real = std::ranges::all_of(matrix.entries, [](Complex z) { return z.imag() == 0; });
  return share(
      {Data{std::make_shared<const numerics::Matrix>(std::move(matrix)), std::move(method)}, rows,
       cols, real});
}

EncodingRef identity(std::uint64_t size) {
  if (size == 0 || (size > power_of_two(62) && !fills_its_qubits(size))) {
    throw InputError(fmt::format("an identity cannot have size {}", size),
                     "give a size from 1 to 2**62");
  }
  return share({Identity{}, size, size, true});
}

EncodingRef sum(std::vector<Term> terms) {
  if (terms.empty()) throw InputError("a sum needs at least one term", "add a term");
  const EncodingRef first = terms.front().operand;
  bool real = true;
  for (const Term& term : terms) {
    if (term.operand->rows != first->rows || term.operand->cols != first->cols) {
      throw InputError(fmt::format("mismatched shapes: cannot add a {} encoding and a {} one",
                                   shape(*first), shape(*term.operand)),
                       "both sides of + and - must have the same shape");
    }
    if (!finite(term.coefficient)) {
      throw InputError("cannot scale an encoding by NaN or infinity", "use a finite factor");
    }
    real = real && term.coefficient.imag() == 0;
  }
  return share({Sum{std::move(terms)}, first->rows, first->cols, real});
}

EncodingRef product(std::vector<EncodingRef> factors) {
  if (factors.empty()) throw InputError("a product needs at least one factor", "add a factor");
  for (std::size_t i = 0; i + 1 < factors.size(); ++i) {
    if (factors[i]->cols == factors[i + 1]->rows) continue;
    throw InputError(fmt::format("mismatched shapes: cannot multiply a {} encoding by a {} one",
                                 shape(*factors[i]), shape(*factors[i + 1])),
                     "the left side of @ needs as many columns as the right side has rows; a "
                     "vector is a column, and adjoint(v) is a row");
  }
  const std::uint64_t rows = factors.front()->rows;
  const std::uint64_t cols = factors.back()->cols;
  return share({Product{std::move(factors)}, rows, cols, true});
}

EncodingRef adjoint(EncodingRef operand) {
  const std::uint64_t rows = operand->cols;
  const std::uint64_t cols = operand->rows;
  return share({Adjoint{std::move(operand)}, rows, cols, true});
}

EncodingRef inverse(EncodingRef operand, double min_singular, Provenance provenance,
                    bool drops_zeros) {
  const std::uint64_t rows = operand->cols;
  const std::uint64_t cols = operand->rows;
  if (!std::isfinite(min_singular) || min_singular <= 0) {
    throw InputError(fmt::format("min_singular must be positive, but it is {}", min_singular),
                     "give a lower bound on the singular values, or leave min_singular out");
  }
  return share(
      {Inverse{std::move(operand), min_singular, provenance, drops_zeros}, rows, cols, true});
}

std::vector<EncodingRef> operands(const Encoding& encoding) {
  std::vector<EncodingRef> list;
  for_each_operand(encoding.form, [&](const EncodingRef& operand) { list.push_back(operand); });
  return list;
}

EncodingRef with_operands(const Encoding& encoding, const std::vector<EncodingRef>& replacements) {
  Encoding copy = encoding;
  std::size_t next = 0;
  for_each_operand(copy.form, [&](EncodingRef& operand) { operand = replacements.at(next++); });
  copy.depth = 0;
  return share(std::move(copy));
}

std::vector<EncodingRef> post_order(const EncodingRef& root) {
  std::unordered_set<const Encoding*> seen;
  std::vector<EncodingRef> order;
  visit_once(root, seen, order);
  return order;
}

}  // namespace qlathe::ir
