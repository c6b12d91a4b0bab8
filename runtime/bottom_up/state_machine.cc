#include "runtime/bottom_up/state_machine.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/bottom_up/block.h"
#include "runtime/bottom_up/definitions.h"
#include "runtime/bottom_up/heralded.h"
#include "runtime/bottom_up/row.h"
#include "runtime/bottom_up/shortcuts.h"
#include "runtime/bottom_up/tally.h"
#include "runtime/progress.h"

namespace qlathe::runtime::bottom_up {

using ir::OpCode;
using ir::Role;

StateMachine::StateMachine(Context& context, ir::FunctionId function)
    : BatchMachine(context.analysis, function), context_(context), projected_(wire_count()) {}

SparseState StateMachine::blank_state(std::vector<Complex> amplitudes) const {
  return {wire_count(), std::move(amplitudes), context_.memory_limit};
}

void StateMachine::use(SparseState& state) {
  state_ = &state;
  BatchMachine::use(state.basis());
}

std::vector<ir::Value> StateMachine::run(SparseState& state, ir::WireSpan projected,
                                         std::span<const ir::Value> values) {
  use(state);
  const Step step("simulating", module()[function()].name, planned_operations());
  for (const Wire wire : projected) projected_[wire] = true;
  const bool is_entry = function() == module().entry;
  if (is_entry) context_.catalyst = Catalyst(analysis().catalyst_wires());
  std::vector<ir::Value> variables;
  checked([&] {
    if (is_entry || enters_directly()) {
      const std::span<const ir::Value> left = enter(function(), arguments(), values);
      variables.assign(left.begin(), left.end());
    } else {
      call(function(), arguments(), values);
    }
    for (const Wire wire : projected) state.project(wire, false);
  });
  return variables;
}

void StateMachine::hadamard(Wire wire) { state_->apply(wire, ir::gate_matrix(OpCode::H)); }

void StateMachine::phase(std::optional<Wire> wire, double angle) {
  if (!wire) return state_->scale(std::polar(1.0, angle));
  state_->apply(*wire, {1, 0, 0, std::polar(1.0, angle)});
}

bool StateMachine::measure(Wire wire) {
  if (!analysis()[function()].samples) {
    throw fault_in(module()[running()], "measures, but is used as a unitary");
  }
  const double chance = state_->probability(wire);
  const bool outcome =
      state_->measure(wire, std::ldexp(static_cast<double>(context_.random() >> 11), -53));
  context_.likelihood *= outcome ? chance : 1 - chance;
  return outcome;
}

void StateMachine::reset(Wire wire) {
  const double likelihood = context_.likelihood;  // A reset has no outcome.
  if (measure(wire)) batch().x(wire);
  context_.likelihood = likelihood;
}

ir::Value StateMachine::call(ir::FunctionId callee, ir::WireSpan wires,
                             std::span<const ir::Value> values) {
  const Facts& facts = analysis()[callee];
  const ir::Function& definition = module()[callee];
  if (facts.classical) {
    call_classical(callee, wires, values);
  } else if (facts.one_qubit) {
    state_->apply(wires.front(), *facts.one_qubit);
  } else if (!definition.body()) {
    if (acts_as_block(module(), callee) &&
        !needs_only_block(callee, wires, definition.qubits(Role::Signal))) {
      throw InputError("this circuit cannot be simulated before its encodings have gates",
                       "simulate it after the pass 'encoding'");
    }
    apply_definition(module(), callee, *state_, wires);
  } else if (definition.shortcut == ir::Shortcut::Walk && facts.samples) {
    return run_walk(context_, callee, values);
  } else if (const std::optional<ir::Qubits> projected = sequence_projects(analysis(), callee);
             projected && needs_only_block(callee, wires, *projected)) {
    apply_sequence(context_, callee, *state_, wires);
  } else if (!apply_as_row(context_, callee, *state_, wires,
                           [&](Wire wire) { return is_projected(wire); })) {
    context_.foresee(facts.operations, state_->size());
    return BatchMachine::call(callee, wires, values);
  }
  return {};
}

void StateMachine::call_classical(ir::FunctionId callee, ir::WireSpan wires,
                                  std::span<const ir::Value> values) {
  const Facts& facts = analysis()[callee];
  if (!in_classical_call_) {
    context_.spend(facts.operations, state_->size());
    Step::advance(facts.operations);
  }
  const bool kicks = facts.touches_catalyst && !catalyst_is_literal_;
  if (kicks) context_.promises.check_catalyst(callee);
  const bool was_in_call = std::exchange(in_classical_call_, true);
  catalyst_is_literal_ |= kicks;
  BatchMachine::call(callee, wires, values);
  in_classical_call_ = was_in_call;
  if (!kicks) return;

  // The wires held 0, so they now hold what was added, which an ideal gradient turns into a phase.
  catalyst_is_literal_ = false;
  ir::Wires finest_first(std::ranges::count(facts.roles, Role::Catalyst));
  for (Wire i = 0; i < finest_first.size(); ++i) finest_first[i] = finest_first.size() - 1 - i;
  const double step = -ir::catalyst_angle(finest_first.size() - 1);
  state_->multiply(finest_first, [step](std::uint64_t added) {
    return std::polar(1.0, step * static_cast<double>(added));
  });
  for (const Wire wire : finest_first) batch().clear(wire);
}

bool StateMachine::is_zero(ir::WireSpan wires) {
  return std::ranges::all_of(wires, [&](Wire wire) { return state_->weight(wire, true) == 0; });
}

bool StateMachine::needs_only_block(ir::FunctionId callee, ir::WireSpan wires,
                                    ir::QubitSpan projected) {
  ir::Wires signal;
  for (const ir::Qubit qubit : module()[callee].qubits(Role::Signal)) {
    signal.push_back(wires[index(qubit)]);
  }
  return std::ranges::all_of(projected,
                             [&](ir::Qubit q) { return is_projected(wires[index(q)]); }) &&
         is_zero(signal);
}

std::size_t StateMachine::step(Frame& frame, std::size_t position) {
  if (in_classical_call_) return BatchMachine::step(frame, position);
  const ir::Op& op = frame.body->ops[position];
  for (unsigned i = 0; i < ir::info(op.code).qubits; ++i) {
    if (frame.wire(op.qubit(i)) < analysis().catalyst_wires()) {
      throw fault_in(*frame.function, "applies a gate to the phase gradient");
    }
  }
  const std::size_t next =
      op.code == OpCode::Call ? step_call(frame, position) : BatchMachine::step(frame, position);
  const auto& released = analysis()[frame.id].released;
  if (const auto done = released.find(position); done != released.end()) {
    for (const ir::Qubit qubit : done->second) {
      if (is_projected(frame.wire(qubit))) state_->project(frame.wire(qubit), false);
    }
  }
  return next;
}

std::size_t StateMachine::step_call(Frame& frame, std::size_t position) {
  const ir::Call& site = frame.body->call(frame.body->ops[position]);
  const Facts& callee = analysis()[site.callee];
  const std::vector<std::size_t>& last_touch = analysis()[frame.id].last_touch;
  const ir::QubitSpan qubits = frame.body->qubits(site);
  ir::Qubits signal;
  ir::Wires signal_wires;
  ir::Wires needed_later;
  bool prepares_catalyst = false;
  for (std::size_t i = 0; i < qubits.size(); ++i) {
    const Wire wire = frame.wire(qubits[i]);
    if (wire < analysis().catalyst_wires()) {
      prepares_catalyst |= callee.roles[i] != Role::Catalyst;
      if (depth() == 1 && frame.id == module().entry && callee.roles[i] == Role::Catalyst) {
        context_.catalyst.use(module()[site.callee]);
      }
    }
    if (is_projected(wire) && (last_touch.empty() || last_touch[index(qubits[i])] != position)) {
      needed_later.push_back(wire);
    }
    if (callee.roles[i] == Role::Signal) {
      signal.push_back(qubits[i]);
      signal_wires.push_back(wire);
    }
  }
  if (prepares_catalyst) {
    ir::Wires wires;
    std::vector<ir::Value> values;
    for (const ir::Qubit qubit : qubits) wires.push_back(frame.wire(qubit));
    values.reserve(site.arguments.size());
    for (const ir::ExprId argument : site.arguments) values.push_back(frame.evaluate(argument));
    context_.catalyst.apply(module(), site.callee, wires, values);
    return position + 1;
  }

  if (position == 0 && depth() > 1 && analysis()[frame.id].samples && is_zero(signal_wires) &&
      sequence_projects(analysis(), site.callee) == module()[site.callee].qubits(Role::Signal) &&
      are_measured_next(*frame.body, signal)) {
    ir::Wires wires;
    for (const ir::Qubit qubit : qubits) wires.push_back(frame.wire(qubit));
    apply_heralded_sequence(context_, site.callee, *state_, wires);
    return position + 1;
  }

  const auto is_signal = [&](Wire wire) { return std::ranges::count(signal_wires, wire) > 0; };
  const auto is_tallied = [&] {
    const std::optional<ir::Qubits> count =
        counter_watching(context_, *frame.body, position, signal);
    return count && std::ranges::all_of(*count, [&](ir::Qubit qubit) {
             const Wire wire = frame.wire(qubit);
             return is_projected(wire) && is_zero({&wire, 1});
           });
  };
  const bool settles_signal = std::ranges::any_of(needed_later, is_signal) &&
                              (is_tallied() || (callee.control && is_zero(signal_wires) &&
                                                later_calls_idle(frame, position, signal)));
  if (settles_signal) std::erase_if(needed_later, is_signal);
  for (const Wire wire : needed_later) projected_[wire] = false;
  BatchMachine::step(frame, position);
  for (const Wire wire : needed_later) projected_[wire] = true;
  if (settles_signal) {
    for (const Wire wire : signal_wires) state_->project(wire, false);
  }
  return position + 1;
}

/// The terms of a sum share their signal qubits. What one term leaves outside its block stays
/// outside, if each later term is then switched off, and is the identity on its own block when off.
bool StateMachine::later_calls_idle(const Frame& frame, std::size_t position,
                                    ir::QubitSpan signal) {
  const ir::Body& body = *frame.body;
  std::vector<bool> shared(frame.wires.size());
  for (const ir::Qubit qubit : signal) shared[index(qubit)] = true;
  std::vector<ir::FunctionId> terms;
  std::size_t nesting = 0;
  for (std::size_t later = 0; later < body.ops.size(); ++later) {
    const ir::Op& op = body.ops[later];
    if (ir::opens_block(op.code)) ++nesting;
    if (op.code == OpCode::End) --nesting;
    bool touches = false;
    body.for_each_qubit(op, [&](ir::Qubit qubit) { touches |= shared[index(qubit)]; });
    if (later < position || !touches) continue;
    if (nesting > 0 || op.code != OpCode::Call) return false;
    const ir::Call& site = body.call(op);
    const Facts& callee = analysis()[site.callee];
    for (std::size_t i = 0; const ir::Qubit qubit : body.qubits(site)) {
      const bool is_signal = callee.roles[i++] == Role::Signal;
      if (is_signal ? !is_projected(frame.wire(qubit)) : shared[index(qubit)]) return false;
      if (is_signal) shared[index(qubit)] = true;
    }
    if (!callee.control || !site.arguments.empty()) return false;
    if (later > position && !context_.promises.exclusive(frame.id, position, later)) return false;
    terms.push_back(site.callee);
  }
  for (const ir::FunctionId term : terms) check_idle_when_off(context_, term);
  return true;
}

}  // namespace qlathe::runtime::bottom_up
