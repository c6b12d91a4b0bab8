#include "ir/depth.h"

#include <algorithm>
#include <functional>
#include <optional>

namespace qlathe::ir {
namespace {

constexpr double kUnrolledCircuit = 4e6;
constexpr double kUnrolledCall = 64;
constexpr std::uint64_t kTurnsToLeap = 3;

/// `Level` is a machine word where the T count allows it.
template <class Level>
class DepthMeter {
 public:
  explicit DepthMeter(const Module& module)
      : module_(module),
        qubits_(total_qubits(module)),
        sizes_(module.function_count()),
        depths_(module.function_count()) {
    for (const FunctionId id : callees_first(module)) {
      const Body* body = module[id].body();
      if (body) sizes_[index(id)] = unrolled_size(*body, 0, body->ops.size());
    }
  }

  const Level& depth(FunctionId id) {
    std::optional<Level>& known = depths_[index(id)];
    if (known) return *known;
    const Body* body = module_[id].body();
    if (!body) return known.emplace(0);
    Clock clock{std::vector<Level>(qubits_[index(id)]), sizes_[index(id)] <= kUnrolledCircuit};
    Frame frame = enter(id, {}, 0);
    advance(frame, 0, body->ops.size(), 0, clock);
    return known.emplace(clock.latest());
  }

 private:
  struct Clock {
    std::vector<Level> wires;
    bool unroll;
    Level latest() const { return wires.empty() ? Level(0) : *std::ranges::max_element(wires); }
  };
  struct Frame {
    const Body* body;
    std::vector<std::uint32_t> wires;
    std::vector<Level> variables;
    std::uint32_t next_wire;
  };

  std::uint64_t runs(const Op& opener) const {
    if (has_condition(opener.code)) return 1;
    return opener.code == OpCode::Repeat ? opener.count() : module_[opener.table()].rows;
  }

  double unrolled_size(const Body& body, std::size_t begin, std::size_t end) const {
    double size = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const Op& op = body.ops[i];
      size += 1;
      if (op.code == OpCode::Call) size += sizes_[index(body.call(op).callee)];
      if (!opens_block(op.code)) continue;
      const std::size_t close = body.block_end(i);
      size += static_cast<double>(runs(op)) * (1 + unrolled_size(body, i + 1, close));
      i = close;
    }
    return size;
  }

  Frame enter(FunctionId id, std::vector<std::uint32_t> wires, std::uint32_t next_wire) const {
    const Function& function = module_[id];
    for (std::size_t i = wires.size(), n = function.qubit_count(); i < n; ++i) {
      wires.push_back(next_wire++);
    }
    return {function.body(), std::move(wires), std::vector<Level>(function.variables.size()),
            next_wire};
  }

  static Level ready(const Frame& frame, ExprId id) {
    const Expr& expr = frame.body->expression(id);
    if (expr.kind == ExprKind::Variable) return frame.variables[index(expr.variable())];
    Level level = 0;
    for (unsigned i = 0; i < info(expr.kind).arity; ++i) {
      level = std::max(level, ready(frame, expr.operands[i]));
    }
    return level;
  }

  /// Nothing in [begin, end) starts before `floor`.
  void advance(Frame& frame, std::size_t begin, std::size_t end, const Level& floor, Clock& clock) {
    const Body& body = *frame.body;
    for (std::size_t i = begin; i < end; ++i) {
      const Op& op = body.ops[i];
      if (opens_block(op.code)) {
        const std::size_t close = body.block_end(i);
        advance_block(frame, i, close, floor, clock);
        i = close;
      } else if (op.code == OpCode::Call) {
        advance_call(frame, op, floor, clock);
      } else if (op.code == OpCode::Assign) {
        frame.variables[index(op.variable())] = std::max(floor, ready(frame, op.expression()));
      } else {
        const Level level = hold(frame, op, floor, std::min(info(op.code).t_cost, 1U), clock);
        if (op.code == OpCode::Measure) frame.variables[index(op.variable())] = level;
      }
    }
  }

  static Level hold(const Frame& frame, const Op& op, Level level, const Level& time,
                    Clock& clock) {
    const auto wire = [&](Qubit qubit) -> Level& { return clock.wires[frame.wires[index(qubit)]]; };
    frame.body->for_each_qubit(op, [&](Qubit qubit) { level = std::max(level, wire(qubit)); });
    level += time;
    frame.body->for_each_qubit(op, [&](Qubit qubit) { wire(qubit) = level; });
    return level;
  }

  /// Takes two of a loop's turns, and leaps over the rest if each would move every level as far as
  /// these did. A turn is a convex function of the levels, so if the last turn does that too, then
  /// all between do. Returns the turns that are left.
  template <class Turn>
  static std::uint64_t try_to_leap(Frame& frame, Clock& clock, std::uint64_t left,
                                   const Turn& turn) {
    const auto levels = [&] {
      std::vector<Level> all = clock.wires;
      all.insert(all.end(), frame.variables.begin(), frame.variables.end());
      return all;
    };
    const auto set_levels = [&](const std::vector<Level>& all) {
      std::copy_n(all.begin(), clock.wires.size(), clock.wires.begin());
      std::copy_n(all.rbegin(), frame.variables.size(), frame.variables.rbegin());
    };
    const std::vector<Level> start = levels();
    turn();
    const std::vector<Level> first = levels();
    turn();
    const std::vector<Level> second = levels();
    const auto after = [&](std::uint64_t turns) {
      std::vector<Level> all = start;
      for (std::size_t i = 0; i < all.size(); ++i) all[i] += (first[i] - start[i]) * turns;
      return all;
    };
    if (!std::ranges::equal(start, first, std::less_equal()) || second != after(2)) return left - 2;
    set_levels(after(left - 1));
    turn();
    if (levels() == after(left)) return 0;
    set_levels(second);
    return left - 2;
  }

  void advance_block(Frame& frame, std::size_t opener, std::size_t close, const Level& floor,
                     Clock& clock) {
    const Op& op = frame.body->ops[opener];
    if (has_condition(op.code)) {
      advance(frame, opener + 1, close, std::max(floor, ready(frame, op.expression())), clock);
    } else if (clock.unroll) {
      const auto turn = [&] { advance(frame, opener + 1, close, floor, clock); };
      const bool is_long =
          runs(op) > kTurnsToLeap && unrolled_size(*frame.body, opener + 1, close) >
                                         clock.wires.size() + frame.variables.size();
      std::uint64_t left = runs(op);
      for (std::uint64_t wait = 0; left > 0; wait = 2 * wait + 1) {
        if (is_long && left > kTurnsToLeap) left = try_to_leap(frame, clock, left, turn);
        for (std::uint64_t n = 0; n < wait && left > 0; ++n, --left) turn();
      }
    } else if (runs(op) > 0) {
      const Level start = std::max(floor, clock.latest());
      advance(frame, opener + 1, close, start, clock);
      const Level once = std::max(start, clock.latest()) - start;
      std::ranges::fill(clock.wires, Level(start + once * runs(op)));
    }
  }

  void advance_call(Frame& frame, const Op& op, Level floor, Clock& clock) {
    const Call& call = frame.body->call(op);
    const Function& callee = module_[call.callee];
    for (const ExprId argument : call.arguments) floor = std::max(floor, ready(frame, argument));
    Level result = 0;
    if (callee.body() && (clock.unroll || sizes_[index(call.callee)] <= kUnrolledCall)) {
      std::vector<std::uint32_t> wires;
      frame.body->for_each_qubit(op, [&](Qubit q) { wires.push_back(frame.wires[index(q)]); });
      Frame inner = enter(call.callee, std::move(wires), frame.next_wire);
      advance(inner, 0, inner.body->ops.size(), floor, clock);
      if (call.result) result = inner.variables[index(callee.results.front())];
    } else {
      const auto scratch =
          std::span(clock.wires)
              .subspan(frame.next_wire, qubits_[index(call.callee)] - callee.argument_qubits());
      for (const Level& level : scratch) floor = std::max(floor, level);
      result = hold(frame, op, floor, depth(call.callee), clock);
      std::ranges::fill(scratch, result);
    }
    if (call.result) frame.variables[index(*call.result)] = result;
  }

  const Module& module_;
  std::vector<std::uint64_t> qubits_;
  std::vector<double> sizes_;
  std::vector<std::optional<Level>> depths_;
};

}  // namespace

BigCount t_depth(const Module& module) {
  if (!module.entry) return 0;
  const BigCount worst = count_gates(module).gates.t_worst;
  // Branches that exclude each other are timed one after the other.
  constexpr unsigned kHeadroom = 256;
  const BigCount depth = BigCount(worst * kHeadroom).fits_slong_p()
                             ? BigCount(DepthMeter<std::uint64_t>(module).depth(*module.entry))
                             : DepthMeter<BigCount>(module).depth(*module.entry);
  return std::min(depth, worst);
}

}  // namespace qlathe::ir
