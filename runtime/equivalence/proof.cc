#include "runtime/equivalence/proof.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

#include "runtime/equivalence/common_start.h"
#include "runtime/equivalence/path_sum.h"
#include "runtime/flat/gate_list.h"
#include "runtime/flat/variables.h"
#include "runtime/progress.h"
#include "support/bits.h"

namespace qlathe::runtime::equivalence {
namespace {

using flat::Gate;
using ir::Wire;
using Kind = PathSum::Kind;
using Dropping = PathSum::Dropping;

/// The value of each wire on each path.
class SymbolicWires {
 public:
  SymbolicWires(PathSum& sum, std::size_t count) : sum_(sum), values_(count) {}

  Polynomial& operator[](Wire wire) { return values_[wire]; }

  /// Applies the gate, or its inverse, where `guard` is 1.
  void apply(const flat::GateList& list, const Gate& gate, const Polynomial& guard, bool inverse) {
    Polynomial& target = values_[gate.target()];
    const bool is_guarded = guard != kOne;
    switch (gate.kind) {
      case Gate::Kind::kToggle:
        target = add(target, product(guard, gate.used().first(gate.size - 1)));
        // A product gets a name, since multiplying products out can take exponential space.
        if (gate.size == 3 || target.size() > kLongValue) target = named(target, Kind::Path);
        break;
      case Gate::Kind::kSwap:
        if (is_guarded) throw NoPathSum();
        std::swap(values_[gate.wires[0]], target);
        break;
      case Gate::Kind::kPhase:
        sum_.add_eighths(inverse ? 8 - gate.eighths : gate.eighths, product(guard, gate.used()));
        break;
      case Gate::Kind::kMatrix:
        sum_.add_angle(std::arg(list.matrix(gate)[3]) * (inverse ? -1 : 1),
                       product(guard, gate.used()));
        break;
      case Gate::Kind::kHadamard: {
        if (is_guarded) throw NoPathSum();
        const Polynomial path = polynomial_of(sum_.add_symbol(Kind::Path));
        sum_.add_eighths(4, std::exchange(target, path), path.front());
        sum_.multiply_by_root_two(-1);
        break;
      }
      default: break;
    }
  }

  /// Hands a copy of the wire's value to the environment, and returns it.
  const Polynomial& discard_copy(Wire wire) {
    if (!values_[wire].empty()) values_[wire] = named(values_[wire], Kind::Discarded);
    return values_[wire];
  }

  Polynomial multiply(const Polynomial& left, const Polynomial& right) {
    sum_.spend(static_cast<double>(left.size() * right.size()));
    return times(left, right);
  }

 private:
  static constexpr std::size_t kLongValue = 24;

  Polynomial add(const Polynomial& left, const Polynomial& right) {
    sum_.spend(static_cast<double>(left.size() + right.size()) / 8);
    return plus(left, right);
  }

  Polynomial product(Polynomial result, std::span<const Wire> wires) {
    for (const Wire wire : wires) result = multiply(result, values_[wire]);
    return result;
  }

  Polynomial named(const Polynomial& value, Kind kind) {
    Polynomial name = polynomial_of(sum_.add_symbol(kind));
    sum_.require_zero(plus(name, value));
    return name;
  }

  PathSum& sum_;
  std::vector<Polynomial> values_;
};

/// What a side does once its last gate has run.
struct EndingEffect {
  std::vector<Polynomial> results;
  std::vector<Polynomial> data;
  std::set<Symbol> measured;
  bool operator==(const EndingEffect&) const = default;
};

/// Runs a side with each measured bit, and each bit computed from those, as a polynomial.
class SymbolicRun : ir::Interpreter {
 public:
  /// If `record` is given, the gates go there, and the side must not measure. With `pretended`,
  /// each measurement gives that and changes no qubit, and resets are left out.
  SymbolicRun(const Side& side, PathSum& sum, flat::GateList* record, std::optional<bool> pretended)
      : Interpreter(side.module, side.entry().qubit_count()),
        side_(side),
        sum_(sum),
        wires_(sum, side.wires),
        record_(record),
        pretended_(pretended) {}

  SymbolicWires& wires() { return wires_; }

  void run() {
    ir::Wires all(side_.entry().qubit_count());
    std::iota(all.begin(), all.end(), 0);
    const std::span<const ir::Value> values = enter(*side_.module.entry, all, {});
    last_frame_ = {*side_.module.entry,
                   &side_.entry(),
                   side_.entry().body(),
                   all,
                   {values.begin(), values.end()}};
  }

  /// Runs the ending, with data qubit k holding symbol k.
  EndingEffect finish() {
    for (std::size_t k = 0; k < side_.data.size(); ++k) wires_[side_.data[k]] = polynomial_of(k);
    EndingEffect effect;
    frames_.push_back(std::move(returned_));
    for (const ir::Op& op : side_.ending) {
      if (op.code == ir::OpCode::Assign) {
        assign(last_frame_, op);
        continue;
      }
      Polynomial& value = wires_[ir::index(op.qubit(0))];
      if (!value.empty() && value[0][0] < side_.data.size()) effect.measured.insert(value[0][0]);
      if (op.code == ir::OpCode::Measure) frames_.back()[op.variable()] = value;
      if (op.code == ir::OpCode::Reset) value.clear();
    }
    for (const ir::Variable result : side_.entry().results) {
      const ir::Value& constant = last_frame_.variables[ir::index(result)];
      if (const auto found = frames_.back().find(result); found != frames_.back().end()) {
        effect.results.push_back(found->second);
      } else if (constant.word > 1 || constant.real != 0) {
        throw NoPathSum();
      } else {
        effect.results.push_back(constant.word == 0 ? Polynomial() : kOne);
      }
    }
    for (const Wire wire : side_.data) effect.data.push_back(wires_[wire]);
    return effect;
  }

 private:
  using Bits = std::map<ir::Variable, Polynomial>;

  void entered(Frame& /*frame*/) override { frames_.emplace_back(); }
  void leaving(Frame& /*frame*/) override {
    sum_.spend(kStepsPerOperation);
    returned_ = std::move(frames_.back());
    frames_.pop_back();
  }

  template <class Add>
  void take(const Add& add) {
    if (record_ != nullptr) return add(*record_);
    flat::GateList list;
    add(list);
    for (const Gate& gate : list.gates) wires_.apply(list, gate, guard_, false);
  }
  void gate(ir::OpCode code, const std::array<Wire, 3>& on) override {
    take([&](flat::GateList& list) { list.add(code, on); });
  }
  void phase(std::optional<Wire> wire, double angle) override {
    take([&](flat::GateList& list) { list.add_phase(wire, angle); });
  }
  bool measure(Wire wire) override {
    if (record_ != nullptr || guard_ != kOne) throw NoPathSum();
    wires_.discard_copy(wire);
    return false;
  }
  void reset(Wire wire) override {
    measure(wire);
    wires_[wire].clear();
  }

  std::size_t step(Frame& frame, std::size_t position) override {
    using enum ir::OpCode;
    sum_.spend(kStepsPerOperation);
    const ir::Op& op = frame.body->ops[position];
    if (pretended_ && op.code == While) throw NoPathSum();
    if (pretended_ && (op.code == Measure || op.code == Reset)) {
      if (op.code == Measure) frame.variables[ir::index(op.variable())].word = *pretended_ ? 1 : 0;
      return position + 1;
    }
    if (op.code == Assign) {
      assign(frame, op);
      return position + 1;
    }
    if (const std::optional<Polynomial> condition =
            op.code == If ? truth_of(frame, op) : std::nullopt) {
      const Polynomial outer = std::exchange(guard_, wires_.multiply(guard_, *condition));
      const std::size_t end = run_block(frame, position + 1);
      guard_ = outer;
      return end + 1;
    }
    if (op.code == Repeat) sum_.spend(kStepsPerOperation * static_cast<double>(op.count()));
    require_constants(frame, op);
    flat::for_each_write(module(), *frame.body, op, [&](ir::Variable variable) {
      if (guard_ != kOne) throw NoPathSum();
      frames_.back().erase(variable);
    });
    const std::size_t next = Interpreter::step(frame, position);
    if (op.code == Measure) frames_.back()[op.variable()] = wires_[frame.wire(op.qubit(0))];
    if (op.code == Call && frame.body->call(op).result) {
      const ir::Call& call = frame.body->call(op);
      const auto found = returned_.find(module()[call.callee].results.front());
      if (found != returned_.end()) frames_.back()[*call.result] = found->second;
    }
    return next;
  }

  void require_constants(const Frame& frame, const ir::Op& op) {
    // A loop's condition is read again after its block, which may have measured.
    if (op.code == ir::OpCode::While && record_ == nullptr) throw NoPathSum();
    flat::for_each_read(*frame.body, op, [&](ir::Variable variable) {
      if (frames_.back().contains(variable)) throw NoPathSum();
    });
  }

  void assign(Frame& frame, const ir::Op& op) {
    if (guard_ != kOne) throw NoPathSum();
    if (std::optional<Polynomial> value = truth_of(frame, op)) {
      if (frame.function->variables[ir::index(op.variable())].type != ir::Type::Bit)
        throw NoPathSum();
      frames_.back()[op.variable()] = *std::move(value);
    } else {
      frame.variables[ir::index(op.variable())] = frame.evaluate(op.expression());
      frames_.back().erase(op.variable());
    }
  }

  /// Where the operation's expression is not 0, if that depends on any measurement.
  std::optional<Polynomial> truth_of(Frame& frame, const ir::Op& op) {
    std::set<ir::Variable> unknowns;
    flat::for_each_read(*frame.body, op, [&](ir::Variable variable) {
      if (frames_.back().contains(variable)) unknowns.insert(variable);
    });
    if (unknowns.empty()) return std::nullopt;
    sum_.spend(std::ldexp(1, static_cast<int>(unknowns.size())));
    std::vector<bool> table(power_of_two(unknowns.size()));
    for (std::size_t row = 0; row < table.size(); ++row) {
      for (unsigned i = 0; const ir::Variable variable : unknowns) {
        frame.variables[ir::index(variable)].word = bit_of(row, i++) ? 1 : 0;
      }
      table[row] = frame.evaluate(op.expression()).word != 0;
    }
    // Each row that is still 1 takes the product of its bits, which flips all rows that include it.
    Polynomial truth;
    for (std::size_t row = 0; row < table.size(); ++row) {
      if (!table[row]) continue;
      sum_.spend(kStepsPerOperation * static_cast<double>(table.size() >> std::popcount(row)));
      for (std::size_t above = row; above < table.size(); above = (above + 1) | row)
        table[above].flip();
      Polynomial product = kOne;
      for (unsigned i = 0; const ir::Variable variable : unknowns) {
        if (bit_of(row, i++)) product = wires_.multiply(product, frames_.back().at(variable));
      }
      sum_.spend(static_cast<double>(truth.size()));
      truth = plus(truth, product);
    }
    return truth;
  }

  static constexpr double kStepsPerOperation = 0.5;

  const Side& side_;
  PathSum& sum_;
  SymbolicWires wires_;
  flat::GateList* record_;
  std::optional<bool> pretended_;
  Polynomial guard_ = kOne;
  std::vector<Bits> frames_;  ///< The variables that are not constants, for each call.
  Bits returned_;             ///< Those of the call that ended last.
  Frame last_frame_;
};

/// Fills `sum` with the amplitude for each basis state of the data to come back as it went in.
/// Returns whether the two endings then do the same.
bool write_round_trip(const Sides& sides, PathSum& sum, std::optional<bool> pretended) {
  const Side& reference = sides.reference;
  const Side& other = sides.other;
  flat::GateList gates;
  SymbolicRun undoing(reference, sum, &gates, pretended);
  for (const Wire wire : reference.data) {
    undoing.wires()[wire] = polynomial_of(sum.add_symbol(Kind::Input));
  }
  undoing.run();
  flat::GateList other_gates;
  const bool is_unitary = other.measurements == 0;
  SymbolicRun redoing(other, sum, is_unitary ? &other_gates : nullptr, pretended);
  if (is_unitary) {
    redoing.run();
    cancel_common_start({reference, gates}, {other, other_gates});
  }
  for (const Gate& gate : gates.gates | std::views::reverse) {
    undoing.wires().apply(gates, gate, kOne, true);
  }

  for (std::size_t k = 0; k < other.data.size(); ++k) {
    redoing.wires()[other.data[k]] = std::exchange(undoing.wires()[reference.data[k]], {});
  }
  for (Wire wire = 0; wire < reference.wires; ++wire) {
    if (!undoing.wires()[wire].empty()) sum.require_zero(std::exchange(undoing.wires()[wire], {}));
  }
  if (!is_unitary) redoing.run();
  for (const Gate& gate : other_gates.gates) redoing.wires().apply(other_gates, gate, kOne, false);
  for (std::size_t k = 0; k < other.data.size(); ++k) {
    sum.require_zero(plus(std::exchange(redoing.wires()[other.data[k]], {}), polynomial_of(k)));
  }
  for (Wire wire = 0; wire < other.wires; ++wire) redoing.wires().discard_copy(wire);

  const EndingEffect effect = undoing.finish();
  for (const Symbol input : effect.measured) sum.mark_measured(input);
  return redoing.finish() == effect;
}

void add_suspects(const PathSum& sum, std::vector<BasisState>& suspects) {
  constexpr std::size_t kMaxSuspects = 64;
  for (const std::vector<Monomial> all = sum.suspects();
       const Monomial& monomial : all | std::views::take(kMaxSuspects)) {
    BasisState& state = suspects.emplace_back();
    for (const Symbol bit : monomial) mpz_setbit(state.get_mpz_t(), bit);
  }
}

}  // namespace

ProofAttempt prove_by_path_sum(const Sides& sides, double error,
                               const EquivalenceOptions& options) {
  const double seconds = std::max(1.0, 0.3 * options.seconds);
  const Step step("summing over the paths of", sides.other.module.name, seconds);
  ProofAttempt attempt;
  const auto reduces_to_identity = [&](PathSum& sum, Dropping dropping,
                                       std::optional<bool> pretended) {
    if (!write_round_trip(sides, sum, pretended)) throw NoPathSum();
    sum.reduce(error, dropping);
    if (sum.is_unit_for_all_inputs() && sum.error() <= error) return true;
    if (dropping == Dropping::First) add_suspects(sum, attempt.suspects);
    return false;
  };
  try {
    if (sides.reference.measurements > 0) {
      for (const bool outcome : {false, true}) {
        PathSum sum(seconds, options.memory_limit);
        reduces_to_identity(sum, Dropping::First, outcome);
      }
      return attempt;
    }
    PathSum sum(seconds, options.memory_limit);
    if (reduces_to_identity(sum, Dropping::First, {})) return {sum.error()};
    // The circuits may well differ, so the second try must not hold up the tests for long.
    constexpr double kPatience = 30;
    const double spent = sum.seconds_spent();
    sum = PathSum(std::min(seconds - spent, kPatience * spent), options.memory_limit);
    if (reduces_to_identity(sum, Dropping::Last, {})) return {sum.error()};
  } catch (const NoPathSum&) {
    return attempt;
  }
  return attempt;
}

}  // namespace qlathe::runtime::equivalence
