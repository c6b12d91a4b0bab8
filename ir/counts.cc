#include "ir/counts.h"

#include <array>
#include <ranges>
#include <utility>

#include "ir/outcomes.h"
#include "support/bits.h"

namespace qlathe::ir {
namespace {

/// Counts as a function of the bits of parameters and loop variables.
struct Tally {
  GateCounts fixed;
  std::map<std::pair<Variable, unsigned>, GateCounts> when_set;

  void add(const Tally& other, const BigCount& times) {
    fixed.add(other.fixed, times);
    for (const auto& [bit, counts] : other.when_set) when_set[bit].add(counts, times);
  }
  GateCounts at_worst() const {
    GateCounts all = fixed;
    for (const auto& [bit, counts] : when_set) all.add(counts, 1);
    return all;
  }
};

GateCounts on_a_coin(GateCounts counts) {
  counts.t_skipped = (counts.t_worst.get_d() + counts.t_skipped) / 2;
  return counts;
}

/// Plain operations, tallied in machine words.
class Histogram {
 public:
  void note(OpCode code) { ++seen_[index(code)]; }
  void add_to(GateCounts& counts) const {
    for (const OpInfo& op : kOpTable) {
      const std::uint64_t times = seen_[index(op.code)];
      if (times == 0) continue;
      counts.t_worst += times * op.t_cost;
      if (op.op_class == OpClass::Clifford) counts.clifford += times;
      if (op.code == OpCode::Measure) counts.measurements += times;
      if (op.code == OpCode::Reset) counts.resets += times;
      if (op.op_class == OpClass::Toffoli || op.op_class == OpClass::Rotation) {
        counts.pending[std::string(op.name)] += times;
      }
    }
  }

 private:
  std::array<std::uint64_t, kOpTable.size()> seen_{};
};

class Counter {
 public:
  explicit Counter(const Module& module)
      : module_(module), tallies_(module.function_count()), callees_(module.function_count()) {}

  CircuitCounts run() {
    const std::vector<FunctionId> order = callees_first(module_);
    if (order.empty()) return {};
    for (const FunctionId id : order) count_function(id);

    const std::vector<std::uint64_t> qubits = total_qubits(module_);
    std::vector<BigCount> calls(module_.function_count());
    calls[index(order.back())] = 1;
    CircuitCounts result;
    for (const FunctionId id : order | std::views::reverse) {
      const std::uint32_t i = index(id);
      for (const auto& [callee, times] : callees_[i]) calls[index(callee)] += calls[i] * times;
      result.functions.push_back({id, calls[i], qubits[i], tallies_[i].at_worst()});
    }
    result.qubits = result.functions.front().qubits;
    result.gates = result.functions.front().per_call;
    return result;
  }

 private:
  void count_function(FunctionId id) {
    const Function& function = module_[id];
    body_ = function.body();
    current_ = id;
    if (!body_) {
      const bool undoes = std::holds_alternative<AdjointOf>(function.definition);
      const Definition& kind = (undoes ? module_[*function.adjoint] : function).definition;
      tallies_[index(id)].fixed.pending[std::string(kDefinitionNames[kind.index()])] = 1;
      return;
    }
    from_table_.assign(function.variables.size(), false);
    std::fill_n(from_table_.begin(), function.parameter_count, true);
    std::size_t position = 0;
    tallies_[index(id)] = count_block(position, 1);
    if (const std::optional<TSpread> spread = t_over_outcomes(function)) {
      GateCounts& counts = tallies_[index(id)].fixed;
      counts.t_worst = spread->worst;
      // Rounding must not turn a whole count into a fraction.
      constexpr double kRounding = 1e-9;
      const double skipped = static_cast<double>(spread->worst) - spread->mean;
      counts.t_skipped = skipped < kRounding ? 0 : skipped;
    }
  }

  /// Counts one run of the block at `position`, and moves past its End. The block runs up to
  /// `runs` times in a call of the function.
  Tally count_block(std::size_t& position, const BigCount& runs) {
    Tally tally;
    Histogram histogram;
    std::map<FunctionId, std::uint64_t> calls;
    while (position < body_->ops.size()) {
      const Op& op = body_->ops[position++];
      if (op.code == OpCode::End) break;
      if (op.code == OpCode::Call) {
        ++calls[body_->call(op).callee];
        bind_arguments(body_->call(op), tally);
      } else if (op.code == OpCode::Repeat) {
        tally.add(count_block(position, runs * op.count()), op.count());
      } else if (op.code == OpCode::ForEach) {
        count_table_loop(op, position, runs, tally);
      } else if (op.code == OpCode::While) {
        tally.add(count_block(position, runs), 1);
        tally.fixed.per_iteration = true;
      } else if (op.code == OpCode::If) {
        const GateCounts inside = count_block(position, runs).at_worst();
        const Expr& condition = body_->expression(op.expression());
        if (condition.kind == ExprKind::BitAt) {
          add_when(condition.operands[0], condition.constant.word, inside, tally);
        } else {
          tally.fixed.add(on_a_coin(inside), 1);
        }
      } else {
        histogram.note(op.code);
      }
    }
    histogram.add_to(tally.fixed);
    for (const auto& [callee, times] : calls) {
      tally.fixed.add(tallies_[index(callee)].fixed, times);
      callees_[index(current_)][callee] += runs * times;
    }
    return tally;
  }

  void bind_arguments(const Call& call, Tally& tally) const {
    for (const auto& [bit, counts] : tallies_[index(call.callee)].when_set) {
      add_when(call.arguments[index(bit.first)], bit.second, counts, tally);
    }
  }

  /// Adds what runs if bit `position` of `word` is set.
  void add_when(ExprId word, unsigned position, const GateCounts& counts, Tally& tally) const {
    const Expr& expr = body_->expression(word);
    if (expr.kind == ExprKind::Word) {
      if (bit_of(expr.constant.word, position)) tally.fixed.add(counts, 1);
    } else if (expr.kind == ExprKind::Variable && from_table_[index(expr.variable())]) {
      tally.when_set[{expr.variable(), position}].add(counts, 1);
    } else {
      tally.fixed.add(on_a_coin(counts), 1);
    }
  }

  void count_table_loop(const Op& op, std::size_t& position, const BigCount& runs, Tally& tally) {
    const Table& table = module_[op.table()];
    const std::uint32_t first = index(op.variable());
    std::fill_n(from_table_.begin() + first, table.columns, true);
    const Tally inside = count_block(position, runs * table.rows);
    std::fill_n(from_table_.begin() + first, table.columns, false);

    tally.fixed.add(inside.fixed, table.rows);
    for (const auto& [bit, counts] : inside.when_set) {
      const std::uint32_t column = index(bit.first) - first;
      if (column >= table.columns) {
        tally.when_set[bit].add(counts, table.rows);
      } else if (!table.words) {
        tally.fixed.add(counts, table.rows);
        tally.fixed.clifford_is_bound = true;
      } else {
        std::uint64_t set = 0;
        for (std::uint64_t row = 0; row < table.rows; ++row) {
          set += bit_of(table.at(row, column), bit.second);
        }
        tally.fixed.add(counts, set);
      }
    }
  }

  const Module& module_;
  std::vector<Tally> tallies_;
  std::vector<std::map<FunctionId, BigCount>> callees_;
  FunctionId current_{};
  const Body* body_ = nullptr;
  std::vector<bool> from_table_;  ///< By variable: a parameter, or bound by an enclosing loop.
};

}  // namespace

double turns_of(const Module& module, const Op& op) {
  if (op.code == OpCode::Repeat) return static_cast<double>(op.count());
  return op.code == OpCode::ForEach ? static_cast<double>(module[op.table()].rows) : 1;
}

void GateCounts::add(const GateCounts& other, const BigCount& times) {
  t_worst += other.t_worst * times;
  if (other.t_skipped > 0) t_skipped += other.t_skipped * times.get_d();
  clifford += other.clifford * times;
  measurements += other.measurements * times;
  resets += other.resets * times;
  for (const auto& [name, count] : other.pending) pending[name] += count * times;
  clifford_is_bound = clifford_is_bound || other.clifford_is_bound;
  per_iteration = per_iteration || (other.per_iteration && times != 0);
}

CircuitCounts count_gates(const Module& module) { return Counter(module).run(); }

}  // namespace qlathe::ir
