#include "runtime/reference/sparse_reference.h"

#include <algorithm>
#include <cmath>

#include "ir/forms/uniform.h"
#include "runtime/reference/functions.h"
#include "runtime/reference/reachable.h"
#include "runtime/reference/reference.h"
#include "runtime/reference/sparse_algebra.h"
#include "runtime/reference/subsets.h"
#include "runtime/reference/transforms.h"
#include "runtime/reference/walks.h"
#include "support/error.h"

namespace qlathe::runtime {
namespace {

TooLarge beyond_reference() { return TooLarge("its matrix is too large to work out classically"); }

/// Whether its form shows that it takes each basis state to one other, so that a matrix gains
/// nothing.
bool is_reversible(const ir::EncodingRef& encoding) {
  return std::ranges::all_of(ir::post_order(encoding), [](const ir::EncodingRef& part) {
    if (const auto* list = std::get_if<ir::Gates>(&part->form)) {
      return std::ranges::all_of(list->gates, [](const ir::ControlledGate& gate) {
        return gate.kind == ir::GateKind::X || gate.kind == ir::GateKind::Phase;
      });
    }
    return [&]<class... Forms>() {
      return (std::holds_alternative<Forms>(part->form) || ...);
    }.operator()<ir::Identity, ir::Lookup, ir::Permutation, ir::Product, ir::Adjoint, ir::Kron,
                 ir::Placed>();
  });
}

/// Whether it is a kron with an identity or a basis state, whose matrix is mostly zeros.
bool has_trivial_factor(const ir::Encoding& encoding) {
  const auto* kron = std::get_if<ir::Kron>(&encoding.form);
  return kron && std::ranges::any_of(kron->operands, [](const ir::EncodingRef& operand) {
           return std::holds_alternative<ir::Identity>(operand->form) ||
                  std::holds_alternative<ir::BasisState>(operand->form);
         });
}

}  // namespace

/// One application. A form joins by an overload of times().
class SparseReference::Rules {
 public:
  Rules(SparseReference& reference, const ir::EncodingRef& self, const SparseVector& vector,
        bool adjoint)
      : reference_(reference), self_(self), vector_(vector), adjoint_(adjoint) {}

  SparseVector times(const ir::Identity& /*form*/) const { return vector_; }

  SparseVector times(const ir::Data& data) const { return times_matrix(*data.matrix); }

  SparseVector times(const ir::Lookup& lookup) const {
    const unsigned address_bits = index_bits(lookup.words->size());
    SparseVector result;
    for (const auto& [index, value] : vector_) {
      const std::uint64_t address = index & low_mask(address_bits);
      const std::uint64_t word = address < lookup.words->size() ? (*lookup.words)[address] : 0;
      result[index ^ word << address_bits] = value;
    }
    return result;
  }

  SparseVector times(const ir::SparseData& data) const {
    std::vector<ir::MatrixEntry>& by_columns = reference_.by_columns_[self_];
    if (!adjoint_ && by_columns.empty()) {
      by_columns = *data.entries;
      std::ranges::sort(by_columns, {}, &ir::MatrixEntry::col);
    }
    const std::vector<ir::MatrixEntry>& entries = adjoint_ ? *data.entries : by_columns;
    const auto input = adjoint_ ? &ir::MatrixEntry::row : &ir::MatrixEntry::col;
    SparseVector result;
    for (const auto& [index, value] : vector_) {
      for (const ir::MatrixEntry& entry : std::ranges::equal_range(entries, index, {}, input)) {
        result[adjoint_ ? entry.col : entry.row] += oriented(entry.value) * value;
      }
    }
    return result;
  }

  SparseVector times(const ir::BasisState& basis) const {
    const auto entry = vector_.find(adjoint_ ? basis.index : 0);
    if (entry == vector_.end()) return {};
    return {{adjoint_ ? 0 : basis.index, entry->second}};
  }

  SparseVector times(const FunctionForm auto& form) const {
    reference_.spend(16 * vector_.size());
    return function_times(form, vector_, adjoint_);
  }

  SparseVector times(const WalkForm auto& form) const {
    return walk_times(form, {vector_, adjoint_, {}, [&](std::uint64_t n) { reference_.spend(n); }});
  }

  /// An operand of few columns is worked out on the rows that they reach.
  SparseVector times(const ir::Amplify& form) const {
    if (const numerics::Matrix* matrix = reference_.dense(self_)) return times_matrix(*matrix);
    if (self_->cols > kMaxReferenceSize) throw beyond_reference();
    std::vector<SparseVector> columns;
    std::map<std::uint64_t, std::size_t> places;
    for (std::uint64_t col = 0; col < self_->cols; ++col) {
      for (const auto& entry : columns.emplace_back(reference_.apply(form.operand, {{col, 1}}))) {
        places.try_emplace(entry.first, places.size());
      }
      reference_.spend(places.size());
    }
    auto reached = numerics::Matrix::zeros(places.size(), columns.size());
    for (std::size_t col = 0; col < columns.size(); ++col) {
      for (const auto& [row, value] : columns[col]) reached(places.at(row), col) = value;
    }
    if (places.empty()) return {};
    reached = transformed(form, reached);
    SparseVector result;
    for (const auto& [row, place] : places) {
      if (!adjoint_) {
        for (const auto& [col, value] : vector_) result[row] += reached(place, col) * value;
      } else if (const auto given = vector_.find(row); given != vector_.end()) {
        for (std::size_t col = 0; col < reached.cols; ++col) {
          result[col] += std::conj(reached(place, col)) * given->second;
        }
      }
    }
    return result;
  }

  SparseVector times(const ir::Adjoint& form) const {
    return reference_.apply(form.operand, vector_, !adjoint_);
  }

  SparseVector times(const ir::Sum& sum) const {
    if (const numerics::Matrix* matrix = whole_matrix()) return times_matrix(*matrix);
    SparseVector result;
    for (const ir::Term& term : sum.terms) {
      for (const auto& [index, value] : reference_.apply(term.operand, vector_, adjoint_)) {
        result[index] += oriented(term.coefficient) * value;
      }
    }
    return result;
  }

  SparseVector times(const ir::Product& product) const {
    if (const numerics::Matrix* matrix = whole_matrix()) return times_matrix(*matrix);
    SparseVector result = vector_;
    for (std::size_t i = 0, count = product.factors.size(); i < count; ++i) {
      result = reference_.apply(product.factors[adjoint_ ? i : count - 1 - i], result, adjoint_);
    }
    return result;
  }

  SparseVector times(const auto& form) const {
    if (ir::is_uniform_state(*self_)) return times_uniform();
    if (outgrows_operand(*self_) && !involves_subsets(self_))
      return times_even_function(std::get<ir::Apply>(self_->form));
    if constexpr (requires(SparseApplication to) { sparse_times(form, to); }) {
      const auto apply = [&](const ir::EncodingRef& operand, const SparseVector& part) {
        return reference_.apply(operand, part, adjoint_);
      };
      if (has_trivial_factor(*self_) || !whole_matrix()) {
        return sparse_times(
            form, {vector_, adjoint_, apply, [&](std::uint64_t n) { reference_.spend(n); }});
      }
    }
    const numerics::Matrix* matrix = reference_.dense(self_);
    return matrix ? times_matrix(*matrix) : times_within_reach(form);
  }

 private:
  /// A form with no other rule takes its whole matrix, even if it involves subsets.
  SparseVector times_within_reach(const auto& /*form*/) const {
    std::optional<numerics::Matrix>& matrix = reference_.dense_[self_];
    if (!matrix) matrix = dense_reference(self_);
    if (!matrix) throw beyond_reference();
    return times_matrix(*matrix);
  }

  SparseVector times_within_reach(const IsTransform auto& form) const {
    std::shared_ptr<ReachableTransform>& known = reference_.reachable_[self_];
    if (!known) known = std::make_shared<ReachableTransform>(*self_);
    return known->apply(vector_, adjoint_,
                        {[&](std::uint64_t index, bool adjoint) {
                           return reference_.apply(form.operand, {{index, 1}}, adjoint);
                         },
                         [&](const numerics::Matrix& block) { return transformed(form, block); },
                         [&](std::uint64_t entries) { reference_.spend(entries); }});
  }

  /// Null if it is too large, or if the operands are to be applied one by one.
  const numerics::Matrix* whole_matrix() const {
    return reference_.stepwise_ ? nullptr : reference_.dense(self_);
  }

  ir::Complex oriented(ir::Complex entry) const { return adjoint_ ? std::conj(entry) : entry; }

  SparseVector times_even_function(const ir::Apply& form) const {
    const numerics::Matrix* operand = reference_.dense(form.operand);
    if (!operand) throw beyond_reference();
    reference_.spend(operand->entries.size() / 32);
    const auto [factors, fresh] = reference_.factors_.try_emplace(form.operand);
    if (fresh) factors->second = numerics::svd(*operand);
    auto column = numerics::Matrix::zeros(operand->cols, 1);
    for (const auto& [index, value] : vector_) column(index, 0) = value;
    column = even_function_times(form, factors->second, std::move(column), adjoint_);
    SparseVector result;
    for (std::size_t i = 0; i < column.rows; ++i)
      result.emplace_hint(result.end(), i, column(i, 0));
    return result;
  }

  SparseVector times_uniform() const {
    ir::Complex total = 0;
    for (const auto& [index, value] : vector_) total += value;
    total /= std::sqrt(static_cast<double>(self_->rows));
    const std::uint64_t outputs = adjoint_ ? 1 : self_->rows;
    reference_.spend(outputs);
    SparseVector result;
    for (std::uint64_t out = 0; out < outputs; ++out) result.emplace_hint(result.end(), out, total);
    return result;
  }

  SparseVector times_matrix(const numerics::Matrix& matrix) const {
    SparseVector result;
    const std::size_t outputs = adjoint_ ? matrix.cols : matrix.rows;
    reference_.spend(outputs * vector_.size() / 32);
    for (std::size_t out = 0; out < outputs; ++out) {
      ir::Complex total = 0;
      for (const auto& [in, value] : vector_) {
        total += oriented(adjoint_ ? matrix(in, out) : matrix(out, in)) * value;
      }
      if (total != 0.0) result.emplace_hint(result.end(), out, total);
    }
    return result;
  }

  SparseReference& reference_;
  const ir::EncodingRef& self_;
  const SparseVector& vector_;
  bool adjoint_;
};

SparseVector SparseReference::apply(const ir::EncodingRef& encoding, const SparseVector& vector,
                                    bool adjoint) {
  if (ir::is_wide(encoding->rows) || ir::is_wide(encoding->cols)) throw beyond_reference();
  const Rules rules(*this, encoding, vector, adjoint);
  SparseVector result =
      std::visit([&](const auto& form) { return rules.times(form); }, encoding->form);
  spend(1 + result.size());
  return result;
}

const numerics::Matrix* SparseReference::dense(const ir::EncodingRef& encoding) {
  const auto [known, fresh] = dense_.try_emplace(encoding);
  if (fresh && !involves_subsets(encoding) && !is_reversible(encoding)) {
    known->second = dense_reference(encoding);
  }
  return known->second ? &*known->second : nullptr;
}

void SparseReference::spend(std::uint64_t entries) {
  work_ += entries;
  if (work_ > allowance_) throw beyond_reference();
}

}  // namespace qlathe::runtime
