#include <algorithm>
#include <ranges>

#include "frontend/qasm/controls.h"
#include "frontend/qasm/evaluator.h"
#include "frontend/qasm/limits.h"

namespace qlathe::frontend::qasm {
namespace {

/// The size that all registers among the operands share, or 1 if there is none.
std::size_t broadcast_size(std::span<const Choices> operands) {
  std::optional<std::size_t> shared;
  for (const Choices& choices : operands) {
    const Type& type = choices.front().type;
    if (type.is_register() && shared.value_or(type.width) != type.width) {
      throw Fault(fmt::format("the registers have different sizes, {} and {}", *shared, type.width),
                  "give them equal sizes, or index one");
    }
    if (type.is_register()) shared = type.width;
  }
  return shared.value_or(1);
}

/// Runs `apply(1)` or `apply(-1)` as many times as a signed word says.
void count_off(Emitter& out, Scalar times, const std::function<void(int)>& apply) {
  const ir::Variable left = out.variable("times", ir::Type::Word);
  out.assign(left, times);
  for (const int sign : {1, -1}) {
    if (sign < 0 && out.bits_of(times) < 64) break;
    const Scalar count = out.read(left);
    out.loop_while(out.compute(ir::ExprKind::SignedLess, sign > 0 ? Scalar{} : count,
                               sign > 0 ? count : Scalar{}),
                   [&] {
                     apply(sign);
                     out.assign(left, out.compute(ir::ExprKind::Minus, count, Scalar::word(sign)));
                   });
  }
}

}  // namespace

std::optional<Gate> Evaluator::find_gate(std::string_view name) const {
  const auto found = gates_.find(name);
  if (found == gates_.end()) return std::nullopt;
  const Gate& gate = found->second;
  return gate.order < context_.definitions || !gate.library ? gate : Gate{gate.library};
}

Fault Evaluator::unknown_gate(std::string_view name) const {
  if (subroutines_.contains(name)) {
    return {fmt::format("'{}' is a subroutine, but is applied like a gate", name),
            fmt::format("put all its arguments in brackets, with no modifier: {}(...);", name)};
  }
  const auto gate = std::ranges::find(library_gates(), name, &LibraryGate::name);
  const unsigned libraries = gate == library_gates().end() ? 0 : gate->libraries;
  const bool in_qelib = (libraries & (kQelib | kQiskitExtras)) != 0;
  const bool in_stdgates =
      (libraries & kStdgates) != 0 && (version_ == Version::Three || !in_qelib);
  return {fmt::format("there is no gate named '{}'", name),
          in_stdgates ? "add the line: include \"stdgates.inc\";"
          : in_qelib  ? "add the line: include \"qelib1.inc\";"
                      : "check the spelling, and define it with `gate` before its first use"};
}

void Evaluator::check_gate_counts(std::string_view name, const Gate& gate, std::size_t angles,
                                  std::size_t qubits) {
  if (angles == gate.angles() && qubits == gate.qubits()) return;
  const bool angles_differ = angles != gate.angles();
  throw Fault(
      fmt::format("'{}' takes {}, not {}", name,
                  angles_differ ? counted(gate.angles(), "angle") : counted(gate.qubits(), "qubit"),
                  angles_differ ? angles : qubits),
      "angles go in brackets, then the qubits, with commas between");
}

void Evaluator::require_distinct(ir::QubitSpan qubits) {
  bool repeats = false;
  if (qubits.size() <= 3) {
    for (std::size_t i = 1; i < qubits.size(); ++i) {
      repeats = repeats || qubits[i] == qubits[0] || qubits[i] == qubits[i - 1];
    }
  } else {
    ir::Qubits sorted(qubits.begin(), qubits.end());
    std::ranges::sort(sorted);
    repeats = std::ranges::adjacent_find(sorted) != sorted.end();
  }
  if (repeats) throw repeated_qubit();
}

Fault Evaluator::repeated_qubit() {
  return {"this uses one qubit twice",
          "give each operand its own qubit",
          {},
          Fault::Reason::RepeatedQubit};
}

bool Evaluator::is_subroutine_call(const Statement& application) const {
  return application.operands.empty() && application.modifiers.empty() &&
         subroutines_.contains(application.text);
}

void Evaluator::apply(const Statement& application) {
  if (is_subroutine_call(application))
    return void(evaluate_call(application.text, application.arguments));
  const std::optional<Gate> gate = find_gate(application.text);
  if (!gate) throw unknown_gate(application.text);

  std::vector<bool> wanted;  // The value of each control.
  std::vector<double> powers;
  std::optional<Scalar> run_time_power;
  for (const auto& [name, argument] : application.modifiers) {
    if (name.ends_with("ctrl")) {
      const std::size_t count =
          argument ? constant_size(argument, kMaxRegisterSize, "the number of controls") : 1;
      wanted.insert(wanted.end(), count, name == "ctrl");
      continue;
    }
    if ((name == "pow") == !argument) {
      throw Fault("this modifier is not complete", "write `inv @` or `pow(k) @`", name);
    }
    const Value exponent = argument ? evaluate(argument) : Value::real(Scalar::real(-1));
    if (!exponent.known() && (run_time_power || !exponent.type.is_integer())) {
      throw not_constant("a power that is not an integer, or not the only one,");
    }
    if (!exponent.known()) run_time_power = arithmetic().word(exponent);
    powers.push_back(exponent.known() ? arithmetic().real(exponent).constant.real : 1);
  }
  const std::size_t controls = wanted.size();
  if (controls > 0 && application.operands.size() != controls + gate->qubits()) {
    throw Fault(
        fmt::format("with its controls, '{}' takes {}, not {}", application.text,
                    counted(controls + gate->qubits(), "qubit"), application.operands.size()),
        "list the controls first, then the gate's own qubits");
  }
  check_gate_counts(application.text, *gate, application.arguments.size(),
                    application.operands.size() - controls);
  if (run_time_power && !Modified{{}, powers}.whole_power()) {
    throw not_constant("a power that goes with a fractional one");
  }
  std::ranges::reverse(powers);

  std::vector<Scalar> angles;
  angles.reserve(application.arguments.size());
  for (const Expression& argument : application.arguments)
    angles.push_back(evaluate_angle(argument));
  std::vector<Choices> operands;
  operands.reserve(application.operands.size());
  for (const Expression& operand : application.operands)
    operands.push_back(resolve_qubits(operand));
  const std::size_t copies = broadcast_size(operands);

  const auto apply_once = [&](ir::QubitSpan qubits) {
    const auto flip_negative_controls = [&] {
      for (std::size_t i = 0; i < controls; ++i) {
        if (!wanted[i]) out().gate(ir::OpCode::X, qubits[i]);
      }
    };
    const auto apply_signed = [&](int sign) {
      Modified modified{joined(qubits.first(controls), {}), powers};
      if (sign < 0) modified.powers.push_back(-1);
      apply_gate(*gate, angles, qubits.subspan(controls), std::move(modified));
    };
    flip_negative_controls();
    run_time_power ? count_off(out(), *run_time_power, apply_signed) : apply_signed(1);
    flip_negative_controls();
  };
  const auto broadcast = [&](Chosen chosen) {
    ir::Qubits qubits(chosen.size());
    for (std::size_t copy = 0; copy < copies; ++copy) {
      budget_.spend(1);
      for (std::size_t i = 0; i < qubits.size(); ++i) {
        qubits[i] = chosen[i]->qubit(chosen[i]->type.is_register() ? copy : 0);
      }
      require_distinct(qubits);
      apply_once(qubits);
    }
  };
  for_each_choice(operands, {}, broadcast, application.text);
}

void Evaluator::apply_gate(const Gate& gate, std::span<const Scalar> angles, ir::QubitSpan qubits,
                           Modified modified) {
  if (!context_.controls.empty()) modified.controls = joined(context_.controls, modified.controls);
  if (context_.inverse) modified.powers.push_back(-1);
  if (gate.definition) return apply_defined_gate(gate, angles, qubits, modified);
  apply_library_gate(out(), version_, *gate.library, angles, qubits, modified);
}

void Evaluator::apply_defined_gate(const Gate& gate, std::span<const Scalar> angles,
                                   ir::QubitSpan qubits, const Modified& modified) {
  const std::string_view name = gate.definition->text;
  if (gate.definition->children.empty()) {
    if (name == "delay") return;  // Qiskit writes a delay so in version 2.
    throw Fault(fmt::format("the gate '{}' is opaque, so what it does is not known", name),
                "define it with `gate`");
  }
  const ir::Qubits& controls = modified.controls;
  if (controls.size() > 1 && out().has_ancillas()) {
    return with_conjunction(out(), controls, [&](ir::Qubit all) {
      apply_defined_gate(gate, angles, qubits, {{all}, modified.powers});
    });
  }
  const bool known = std::ranges::all_of(angles, &Scalar::known);
  const std::optional<std::int64_t> power = modified.whole_power();
  if (!power) {
    if (!known) throw not_constant("the angles of a gate with a fractional power");
    if (qubits.size() > 1) {
      throw Fault(
          fmt::format("a fractional power of '{}' is not supported: it has several qubits", name),
          "put `pow` on the standard gates inside it, or define the root as a gate");
    }
    const std::optional<ir::FunctionId> function = gate_function(gate, angles, 0, false);
    if (!function) return;
    return apply_matrix_power(out(), matrix_of(module_, module_[*function], budget_), qubits[0],
                              modified);
  }
  out().repeat(std::abs(*power), [&] {
    if (!known) {
      Context context = callee_context(out());
      context.controls = controls;
      context.inverse = *power < 0;
      return run_gate_body(gate, angles, qubits, std::move(context));
    }
    if (const auto function = gate_function(gate, angles, controls.size(), *power < 0)) {
      out().call(module_, *function, joined(controls, qubits));
    }
  });
}

std::optional<ir::FunctionId> Evaluator::gate_function(const Gate& gate,
                                                       std::span<const Scalar> angles,
                                                       std::size_t controls, bool inverse) {
  const Statement& definition = *gate.definition;
  std::string key = key_of(definition, angles);
  if (controls > 0 || inverse) key += fmt::format("{}{}", inverse ? '-' : '+', controls);
  if (const auto found = specialised_.find(key); found != specialised_.end()) {
    return found->second.function;
  }
  budget_.spend(kStepsForFunction);
  Emitter emitter(budget_, options_.ancillas);
  Context context = callee_context(emitter);
  if (controls > 0) context.controls = emitter.add_register("ctrl", controls);
  context.inverse = inverse;
  ir::Qubits qubits;
  for (const Expression& qubit : definition.operands) {
    qubits.push_back(emitter.add_register(std::string(qubit.text), 1).front());
  }
  run_gate_body(gate, angles, qubits, std::move(context));
  Specialised& made = specialised_[std::move(key)];
  if (emitter.is_empty()) return std::nullopt;
  return made.function = module_.add(emitter.finish(fmt::format(
             "{}{}{}", controls > 0 ? "ctrl_" : "", inverse ? "inv_" : "", definition.text)));
}

void Evaluator::run_gate_body(const Gate& gate, std::span<const Scalar> angles,
                              ir::QubitSpan qubits, Context context) {
  const Statement& definition = *gate.definition;
  Symbol no_jump{"jump", entry_jump_.type};
  no_jump.allocate();
  context.jump = &no_jump;
  context.definitions = gate.order;
  const NewScope scope(*this);
  const Temporarily inside(context_, std::move(context));
  for (std::size_t i = 0; i < angles.size(); ++i) {
    add_symbol(definition.parameters[i].name, {Kind::Float}).allocate(angles.subspan(i, 1));
  }
  for (std::size_t i = 0; i < qubits.size(); ++i) {
    add_symbol(definition.operands[i].text, {Kind::Qubit, 1}).qubits = {qubits[i]};
  }
  run_block(definition.children[0].children);
}

}  // namespace qlathe::frontend::qasm
