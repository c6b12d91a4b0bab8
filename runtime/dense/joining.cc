#include "runtime/dense/joining.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <utility>

namespace qlathe::runtime::dense {
namespace {

constexpr std::size_t kNoOperator = ~std::size_t{0};

bool is_on_one_qubit(const Operator& op) { return std::has_single_bit(op.qubits()); }

/// A list in which each one-qubit gate joins the last operator on its qubit, if that changes it.
class LooseList {
 public:
  LooseList() { last_.fill(kNoOperator); }

  void add(Joined op) {
    for (Mask rest = op.qubits(); rest != 0; rest &= rest - 1)
      last_[std::countr_zero(rest)] = operators_.size();
    operators_.push_back(std::move(op));
  }

  void add_part(const Operator& op) {
    const std::size_t last = last_[std::countr_zero(op.qubits())];
    if (!is_on_one_qubit(op) || last == kNoOperator ||
        (operators_[last].targets & op.qubits()) == 0) {
      return add({op, {op}});
    }
    Joined& earlier = operators_[last];
    earlier.parts.push_back(op);
    earlier = {product(op, earlier), std::move(earlier.parts)};
    demote_targets(earlier);
    if (is_on_one_qubit(earlier) || earlier.targets == 0) earlier.parts = {earlier};
  }

  std::vector<Joined> finish() && { return std::move(operators_); }

 private:
  std::vector<Joined> operators_;
  std::array<std::size_t, 64> last_;
};

}  // namespace

std::vector<Joined> join_neighbours(std::vector<Operator> singles, bool keeps_parts) {
  std::vector<Joined> operators;
  operators.reserve(singles.size());
  std::array<std::size_t, 64> last;
  last.fill(kNoOperator);
  const auto is_last_on = [&](std::size_t i, Mask qubits) {
    for (; qubits != 0; qubits &= qubits - 1) {
      if (last[std::countr_zero(qubits)] != i) return false;
    }
    return true;
  };
  for (std::size_t i = 0; i < singles.size(); ++i) {
    Joined& op = operators.emplace_back(Joined{std::move(singles[i])});
    if (keeps_parts) op.parts = {op};
    for (Mask rest = op.qubits(); rest != 0; rest &= rest - 1) {
      const std::size_t before = last[std::countr_zero(rest)];
      if (before == kNoOperator || operators[before].entries.empty()) continue;
      Joined& earlier = operators[before];
      const bool stays_small = std::popcount(op.qubits() | earlier.qubits()) <= 2 ||
                               (earlier.qubits() | op.qubits()) == op.qubits();
      if (!stays_small || std::popcount(op.targets | earlier.targets) > 2 ||
          !is_last_on(before, earlier.qubits())) {
        continue;
      }
      std::ranges::move(op.parts, std::back_inserter(earlier.parts));
      op = {product(op, earlier), std::move(earlier.parts)};
      earlier.entries.clear();
    }
    const Mask targets = op.targets;
    demote_targets(op);
    if (keeps_parts && op.targets != targets) op.parts = {op};
    for (Mask rest = op.qubits(); rest != 0; rest &= rest - 1) last[std::countr_zero(rest)] = i;
  }
  std::erase_if(operators, [](const Operator& op) { return op.entries.empty(); });
  return operators;
}

std::vector<Joined> loosen(std::vector<Joined> operators) {
  LooseList list;
  for (Joined& op : operators) {
    Mask turned = 0;
    int wide_parts = 0;
    for (const Operator& part : op.parts) {
      turned |= is_on_one_qubit(part) ? part.targets : 0;
      wide_parts += is_on_one_qubit(part) ? 0 : 1;
    }
    if (turned == 0 || wide_parts != 1 || std::popcount(op.qubits()) != 2) {
      list.add(std::move(op));
      continue;
    }
    for (const Operator& part : op.parts) {
      const auto factors = (part.targets & turned) != 0 ? between_hadamards(part) : std::nullopt;
      if (!factors) {
        list.add_part(part);
        continue;
      }
      for (const Operator& factor : *factors) list.add_part(factor);
    }
  }
  return std::move(list).finish();
}

}  // namespace qlathe::runtime::dense
