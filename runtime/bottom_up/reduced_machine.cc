#include "runtime/bottom_up/reduced_machine.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "ir/counts.h"
#include "numerics/one_qubit.h"
#include "runtime/bottom_up/block.h"
#include "runtime/progress.h"

namespace qlathe::runtime::bottom_up {
namespace {

using ir::OpCode;
using numerics::Matrix2;

constexpr Matrix2 kNoTurn{1, 0, 0, 1};
constexpr std::uint64_t kLeastPower = 4;
constexpr double kQueryOperations = 2000;
constexpr std::size_t kMostSelectBits = 16;
// The spare wires: the index, one to check a control, one to mark a skipped query, then the labels
// of a probe.
constexpr std::size_t kCheckWire = 16;
constexpr std::size_t kSkippedWire = 17;
constexpr std::size_t kFirstProbeWire = 18;

Matrix2 power(Matrix2 base, std::uint64_t exponent) {
  Matrix2 result = kNoTurn;
  for (; exponent != 0; exponent >>= 1, base = numerics::compose(base, base)) {
    if (exponent & 1) result = numerics::compose(result, base);
  }
  return result;
}

}  // namespace

ReducedMachine::ReducedMachine(Context& context, ir::FunctionId function, Alternation shape,
                               const Spectrum* spectrum)
    : StateMachine(context, function), shape_(std::move(shape)) {
  if (spectrum) adopt(*spectrum);
}

double ReducedMachine::planned_operations() const {
  const ir::Body& body = *module()[function()].body();
  double total = 0;
  std::vector<double> turns{1};
  for (const ir::Op& op : body.ops) {
    if (op.code == OpCode::End) {
      turns.pop_back();
    } else if (ir::opens_block(op.code)) {
      const bool is_power = op.code == OpCode::Repeat && op.count() >= kLeastPower;
      turns.push_back(turns.back() * (is_power ? 1 : ir::turns_of(module(), op)));
    } else if (op.code == OpCode::Call) {
      const ir::FunctionId callee = body.call(op).callee;
      const bool is_query = callee == shape_.query || callee == shape_.adjoint;
      total += turns.back() * (is_query ? kQueryOperations : analysis()[callee].operations);
    }
  }
  return total;
}

void ReducedMachine::require(bool holds, const char* fault) const {
  if (!holds) throw fault_in(module()[function()], fault);
}

Wire ReducedMachine::skipped_wire() const { return spare_wires(kSkippedWire, 1).front(); }

void ReducedMachine::entered(Frame& frame) {
  StateMachine::entered(frame);
  if (depth() > 1) return;
  for (const ir::Qubit qubit : shape_.signal) signal_.push_back(frame.wire(qubit));
  for (const ir::Qubit qubit : shape_.system) system_.push_back(frame.wire(qubit));
}

bool ReducedMachine::is_guarded(Wire wire) const {
  return std::ranges::count(signal_, wire) > 0 ||
         (!turns_.empty() && std::ranges::count(system_, wire) > 0);
}

void ReducedMachine::adopt(const Spectrum& spectrum) {
  index_ = spare_wires(0, index_bits(spectrum.factors.values.size()));
  for (const double value : spectrum.factors.values) {
    const double x = std::clamp(value, -1.0, 1.0);
    const double s = std::sqrt((1 - x) * (1 + x));
    turns_.push_back({x, s, s, -x});
  }
  controlled_turns_.assign(power_of_two(index_.size()), kNoTurn);
  controlled_turns_.insert(controlled_turns_.end(), turns_.begin(), turns_.end());
}

void ReducedMachine::decompose_system() {
  const Basis start = values_on(state(), system_, std::nullopt);
  require(std::ranges::none_of(start, [&](std::uint64_t v) { return v & shape_.covered[0]; }),
          "starts outside the block of its query");
  const Spectrum& spectrum = spectrum_of(context(), function(), shape_, start);
  adopt(spectrum);
  SubspaceMap to_index{spectrum.inputs, Basis(turns_.size()),
                       numerics::adjoint(spectrum.factors.right)};
  std::iota(to_index.outputs.begin(), to_index.outputs.end(), 0);
  apply_map(state(), system_, std::nullopt, to_index);
  for (std::size_t bit = 0; bit < index_.size(); ++bit) batch().swap(system_[bit], index_[bit]);
}

void ReducedMachine::query(ir::FunctionId callee, ir::WireSpan wires) {
  require(!finished_ && callee == (side_ == 0 ? shape_.query : shape_.adjoint),
          "does not call its query and the adjoint in turn");
  if (turns_.empty()) decompose_system();
  context().spend(kQueryOperations, state().size());
  Step::advance(kQueryOperations);
  if (!shape_.self_inverse()) side_ ^= 1;
  const std::uint64_t position = queries_++;
  const std::optional<ir::Qubit> control = analysis()[callee].control;
  if (!control) return state().multiplex(index_, signal_.front(), turns_);

  // A query that is off is known only within its block, and leaves the state on the same side.
  const Wire on = wires[index(*control)];
  const std::optional<ir::Qubit> own = analysis()[function()].control;
  const bool is_sequence = module()[function()].shortcut == ir::Shortcut::Sequence;
  const char* switched = "switches its queries on and off in the middle of a sequence";
  require(!is_guarded(on), switched);
  if ((own && on == wire_of(*own)) || (shape_.self_inverse() && !is_sequence)) {
    const Wire check = spare_wires(kCheckWire, 1).front();
    batch().cx(signal_.front(), check);
    batch().ccx(on, signal_.front(), check);
    require_zero(check, function());
  } else if (state().weight(on, false) == 0) {
    return state().multiplex(index_, signal_.front(), turns_);
  } else {
    // At the start the state is within the block. At the end, what lies outside is projected away.
    require(is_sequence && !skipped_, switched);
    skipped_ = position;
    finished_ = position > 0;
    batch().x(skipped_wire());
    batch().cx(on, skipped_wire());
  }
  check_idle_when_off(context(), callee);
  ir::Wires select = index_;
  select.push_back(on);
  state().multiplex(select, signal_.front(), controlled_turns_);
}

void ReducedMachine::check_placement(ir::FunctionId reflection, ir::WireSpan wires) const {
  const ir::Qubits projected = module()[reflection].qubits("projected");
  std::uint64_t covered = 0;
  for (const ir::Qubit qubit : projected) {
    const auto found = std::ranges::find(system_, wires[index(qubit)]);
    if (found != system_.end()) covered |= power_of_two(found - system_.begin());
  }
  const auto guarded = std::ranges::count_if(wires, [&](Wire wire) { return is_guarded(wire); });
  require(covered == shape_.covered[side_] && guarded <= std::ssize(projected),
          "has a reflection on the wrong qubits");
}

ir::Value ReducedMachine::call(ir::FunctionId callee, ir::WireSpan wires,
                               std::span<const ir::Value> values) {
  if (depth() > 1 || std::ranges::none_of(wires, [&](Wire wire) { return is_guarded(wire); })) {
    return StateMachine::call(callee, wires, values);
  }
  if (!is_reflection(module()[callee])) {
    const ir::Qubits signal = module()[callee].qubits(ir::Role::Signal);
    require(!signal.empty() && wires[index(signal.front())] == signal_.front(),
            "acts on the qubits of its query, other than by queries and reflections");
    query(callee, wires);
    return {};
  }
  check_placement(callee, wires);
  check_reflection(context(), callee);
  return StateMachine::call(callee, wires, values);
}

std::size_t ReducedMachine::step(Frame& frame, std::size_t position) {
  if (depth() > 1) return StateMachine::step(frame, position);
  const ir::Op& op = frame.body->ops[position];
  for (unsigned i = 0; i < ir::info(op.code).qubits; ++i) {
    if (!is_guarded(frame.wire(op.qubit(i)))) continue;
    require(op.code == OpCode::Reset,
            "acts on the qubits of its query, other than by queries and reflections");
    finished_ = true;
  }
  if (op.code == OpCode::Repeat && raise_to_power(frame, position)) {
    return frame.body->block_end(position) + 1;
  }
  return StateMachine::step(frame, position);
}

bool ReducedMachine::raise_to_power(Frame& frame, std::size_t position) {
  const ir::Body& body = *frame.body;
  if (body.ops[position].count() < kLeastPower) return false;
  if (shape_.may_skip && module()[function()].shortcut == ir::Shortcut::Sequence) return false;
  if (turns_.empty()) decompose_system();
  ir::Wires select = index_;
  for (std::size_t i = position + 1, end = body.block_end(position); i < end; ++i) {
    const ir::Op& op = body.ops[i];
    const bool is_call = op.code == OpCode::Call && !body.call(op).result;
    if (!is_call && !ir::is_fixed_gate(op.code) && op.code != OpCode::GlobalPhase) return false;
    body.for_each_qubit(op, [&](ir::Qubit qubit) {
      const Wire wire = frame.wire(qubit);
      if (wire < analysis().catalyst_wires() || is_guarded(wire)) return;
      if (std::ranges::count(select, wire) == 0) select.push_back(wire);
    });
  }
  if (select.size() > kMostSelectBits) return false;

  // One turn, on both basis states of the subspace and each value that the other wires now hold.
  SparseState& live = state();
  ir::Wires probed{signal_.front()};
  probed.insert(probed.end(), select.begin(), select.end());
  std::vector<std::uint64_t> inputs;
  for (const std::uint64_t value : values_on(live, select, std::nullopt)) {
    inputs.insert(inputs.end(), {2 * value, 2 * value + 1});
  }
  const ir::Wires labels = spare_wires(kFirstProbeWire, probed.size());
  SparseState probe = blank_state(std::vector<Complex>(inputs.size(), 1));
  probe.basis().write(probed, inputs);
  probe.basis().write(labels, inputs);
  const unsigned side_before = side_;
  use(probe);
  run_block(frame, position + 1);
  probe.basis().flush();
  use(live);
  require(side_ == side_before, "does not call its query and the adjoint in turn");

  std::vector<Matrix2> powers(power_of_two(select.size()));
  const std::vector<std::uint64_t> from = probe.basis().read(labels);
  const std::vector<std::uint64_t> to = probe.basis().read(probed);
  for (std::size_t lane = 0; const Complex amplitude : probe.amplitudes()) {
    if (from[lane] / 2 != to[lane] / 2) return false;
    powers[from[lane] / 2][to[lane] % 2 * 2 + from[lane] % 2] = amplitude;
    ++lane;
  }
  for (Matrix2& turn : powers) turn = power(turn, body.ops[position].count());
  live.multiplex(select, signal_.front(), powers);
  return true;
}

}  // namespace qlathe::runtime::bottom_up
