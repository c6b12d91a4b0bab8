#include "runtime/dense/operator.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "runtime/sparse/amplitude.h"

namespace qlathe::runtime::dense {
namespace {

/// An operator's entries, indexed by other sets of targets and selecting qubits that cover its own.
class EntryView {
 public:
  EntryView(const Operator& op, Mask targets) : op_(op) {
    Mask subset = 0;
    for (std::size_t i = 0; i < subset_count(targets); ++i, subset = next_subset(subset, targets)) {
      rows_[i] = row_offset(subset);
      columns_[i] = pack(subset, op.targets);
      fixed_[i] = subset & ~op.targets;
    }
  }

  void select(Mask subset) { base_ = row_offset(subset) + pack(subset, op_.targets); }
  bool connects(std::size_t row, std::size_t column) const { return fixed_[row] == fixed_[column]; }
  const Complex& at(std::size_t row, std::size_t column) const {
    return op_.entries[base_ + rows_[row] + columns_[column]];
  }

 private:
  std::size_t row_offset(Mask subset) const {
    const std::size_t size = subset_count(op_.targets);
    return (pack(subset, op_.selects) * size + pack(subset, op_.targets)) * size;
  }

  const Operator& op_;
  std::size_t base_ = 0;
  std::array<std::size_t, 1 << kMaxTargets> rows_;
  std::array<std::size_t, 1 << kMaxTargets> columns_;
  std::array<Mask, 1 << kMaxTargets> fixed_;
};

/// For each subset of `mask` in rising order, its bits that `other` selects, packed low.
std::vector<std::uint32_t> packed_subsets(Mask mask, Mask other) {
  std::vector<std::uint32_t> packed(subset_count(mask));
  for (std::size_t filled = 1; mask != 0; mask &= mask - 1, filled *= 2) {
    const auto bit = static_cast<std::uint32_t>(pack(mask & -mask, other));
    for (std::size_t i = 0; i < filled; ++i) packed[filled + i] = packed[i] + bit;
  }
  return packed;
}

Operator diagonal_product(const Operator& first, const Operator& second) {
  Operator result{0, first.selects | second.selects};
  const std::vector<std::uint32_t> left = packed_subsets(result.selects, first.selects);
  const std::vector<std::uint32_t> right = packed_subsets(result.selects, second.selects);
  result.entries.resize(left.size());
  for (std::size_t i = 0; i < left.size(); ++i) {
    sparse::store(sparse::Factor(first.entries[left[i]]) * sparse::load(second.entries[right[i]]),
                  result.entries[i]);
  }
  return result;
}

}  // namespace

bool Operator::is_identity_at(std::size_t selected) const {
  const std::size_t size = subset_count(targets);
  for (std::size_t i = 0; i < size * size; ++i) {
    if (entries[selected * size * size + i] != (i % (size + 1) == 0 ? 1.0 : 0.0)) return false;
  }
  return true;
}

Operator product(const Operator& later, const Operator& earlier) {
  Operator result{later.targets | earlier.targets};
  if (result.targets == 0) return diagonal_product(later, earlier);
  result.selects = (later.selects | earlier.selects) & ~result.targets;
  const std::size_t size = subset_count(result.targets);
  result.entries.resize(subset_count(result.selects) * size * size);
  EntryView left(later, result.targets);
  EntryView right(earlier, result.targets);
  Complex* out = result.entries.data();
  Mask selected = 0;
  do {
    left.select(selected);
    right.select(selected);
    for (std::size_t row = 0; row < size; ++row, out += size) {
      for (std::size_t middle = 0; middle < size; ++middle) {
        if (!left.connects(row, middle)) continue;
        const sparse::Factor factor(left.at(row, middle));
        for (std::size_t column = 0; column < size; ++column) {
          if (!right.connects(middle, column)) continue;
          sparse::store(sparse::load(out[column]) + factor * sparse::load(right.at(middle, column)),
                        out[column]);
        }
      }
    }
  } while ((selected = next_subset(selected, result.selects)) != 0);
  return result;
}

void demote_targets(Operator& op) {
  if (op.targets == 0) return;
  const std::size_t old_size = subset_count(op.targets);
  Mask changed = 0;
  for (std::size_t i = 0; i < op.entries.size(); ++i) {
    if (op.entries[i] != 0.0) changed |= (i ^ (i / old_size)) % old_size;
  }
  Operator result{unpack(changed, op.targets)};
  if (result.targets == op.targets) return;
  result.selects = op.qubits() & ~result.targets;
  const std::size_t size = subset_count(result.targets);
  EntryView view(op, result.targets);
  Mask selected = 0;
  do {
    view.select(selected);
    for (std::size_t i = 0; i < size * size; ++i)
      result.entries.push_back(view.at(i / size, i % size));
  } while ((selected = next_subset(selected, result.selects)) != 0);
  op = std::move(result);
}

std::optional<std::array<Operator, 3>> between_hadamards(const Operator& op) {
  if (!std::has_single_bit(op.targets) || op.selects == 0) return std::nullopt;
  Operator signs{0, op.qubits(), std::vector<Complex>(subset_count(op.qubits()), 1)};
  for (std::size_t i = 0; i < subset_count(op.selects); ++i) {
    if (op.is_identity_at(i)) continue;
    if (!std::ranges::equal(std::span(op.entries).subspan(4 * i, 4), numerics::Matrix2{0, 1, 1, 0}))
      return std::nullopt;
    signs.entries[pack(unpack(i, op.selects) | op.targets, op.qubits())] = -1;
  }
  return std::array{Operator{op.targets, 0, {1, 1, 1, -1}}, std::move(signs),
                    Operator{op.targets, 0, {0.5, 0.5, 0.5, -0.5}}};
}

}  // namespace qlathe::runtime::dense
