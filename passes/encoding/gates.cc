#include "passes/encoding/gates.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <ranges>
#include <vector>

#include "ir/adjoint.h"
#include "passes/algebra/gate_lists.h"
#include "passes/arithmetic/adders.h"
#include "passes/encoding/index_arithmetic.h"
#include "passes/encoding/phases.h"
#include "support/error.h"
#include "support/overloaded.h"

namespace qlathe::passes {
namespace {

using ir::ControlledGate;
using ir::GateKind;
using ir::OpCode;

/// The angle that is rounded.
double added_angle(const ControlledGate& gate) {
  return gate.kind == GateKind::Phase ? gate.angle : -gate.angle / 2;
}

void with_and_of(ir::Builder& b, ir::QubitSpan qubits,
                 const std::function<void(std::optional<ir::Qubit>)>& use) {
  if (qubits.empty()) return use(std::nullopt);
  ir::Qubit flag = qubits.front();
  b.within(
      [&] {
        for (const ir::Qubit qubit : qubits.subspan(1)) {
          const ir::Qubit both = b.scratch();
          b.gate(OpCode::And, flag, qubit, both);
          flag = both;
        }
      },
      [&] { use(flag); });
}

ir::Qubits controls_of(const ControlledGate& gate, std::optional<ir::Qubit> control,
                       ir::QubitSpan sys) {
  ir::Qubits controls;
  if (control) controls.push_back(*control);
  for (unsigned bit = 0; bit < sys.size(); ++bit) {
    if (bit_of(gate.controls, bit)) controls.push_back(sys[bit]);
  }
  return controls;
}

/// Turns a rotation about Z into one about the axis of Rx, Ry or Rz.
void about_axis(ir::Builder& b, GateKind kind, ir::Qubit target, const ir::Builder::Block& rotate) {
  b.within(
      [&] {
        if (kind == GateKind::Ry) b.gate(OpCode::Sdg, target);
        if (kind != GateKind::Rz) b.h(target);
      },
      rotate);
}

void write_gate(ir::Builder& b, const ControlledGate& gate, std::optional<ir::Qubit> control,
                ir::QubitSpan sys, unsigned bits) {
  const ir::Qubits controls = controls_of(gate, control, sys);
  if (gate.flips_sign() && controls.size() > 1) {
    return with_and_of(b, ir::QubitSpan(controls).first(controls.size() - 1),
                       [&](auto flag) { b.gate(OpCode::CZ, *flag, controls.back()); });
  }
  with_and_of(b, controls, [&](std::optional<ir::Qubit> flag) {
    if (gate.kind == GateKind::Phase) return write_phase(b, flag, gate.angle, bits);
    const ir::Qubit target = sys[gate.target];
    if (gate.kind == GateKind::X) return b.cx(flag, target);
    if (gate.kind == GateKind::Y) return write_y(b, flag, target);
    if (gate.kind == GateKind::H) return write_hadamard(b, flag, target);
    write_rotation(b, gate.kind, flag, target, gate.angle, bits);
  });
}

double gate_t_count(const ControlledGate& gate) {
  return 4 * std::max(std::popcount(gate.controls) - (gate.flips_sign() ? 2 : 1), 0);
}

bool is_inexact(const ControlledGate& gate) { return needs_gradient(added_angle(gate)); }

/// Appends gates with the same product, in which only phases of at most one qubit are inexact.
void append_with_bare_phases(GateList& list, const ControlledGate& gate) {
  if (!is_inexact(gate) || (gate.kind == GateKind::Phase && std::popcount(gate.controls) <= 1)) {
    return list.push_back(gate);
  }
  if (gate.kind == GateKind::Phase) {
    const unsigned target = std::countr_zero(gate.controls);
    const std::uint64_t rest = gate.controls ^ power_of_two(target);
    append_with_bare_phases(list, {GateKind::Rz, rest, target, gate.angle});
    return append_with_bare_phases(list, {GateKind::Phase, rest, 0, gate.angle / 2});
  }
  const auto phase = [&](double angle) {
    return ControlledGate{GateKind::Phase, power_of_two(gate.target), 0, angle};
  };
  const ControlledGate hadamard{GateKind::H, 0, gate.target};
  const ControlledGate flip{GateKind::X, gate.controls, gate.target};
  if (gate.kind == GateKind::Ry) list.push_back(phase(-std::numbers::pi / 2));
  if (gate.kind != GateKind::Rz) list.push_back(hadamard);
  if (gate.controls == 0) {
    list.insert(list.end(), {phase(gate.angle), {GateKind::Phase, 0, 0, -gate.angle / 2}});
  } else {
    list.insert(list.end(), {phase(gate.angle / 2), flip, phase(-gate.angle / 2), flip});
  }
  if (gate.kind != GateKind::Rz) list.push_back(hadamard);
  if (gate.kind == GateKind::Ry) list.push_back(phase(std::numbers::pi / 2));
}

/// A synthesised rotation is not quite diagonal. Each gets a function of its own, so that no pass
/// moves it onto a flag, or keeps an AND across it.
class SynthesisedGates : public Construction {
 public:
  explicit SynthesisedGates(const GateList& gates) {
    for (const ControlledGate& gate : gates) append_with_bare_phases(gates_, gate);
    for (const ControlledGate& gate : gates_) {
      if (is_synthesised(gate)) {
        ++rotations_;
      } else if (gate.support() != 0) {
        exact_t_count_ += gate_t_count(gate) + rounded_phase_t_count(added_angle(gate), 0);
      }
    }
  }

  std::string method() const override { return kUncontrolledMethod; }
  Knobs knobs() const override {
    return {.rounded = rotations_ > 0 ? "angles" : nullptr, .graded = true};
  }

  Forecast forecast(const Precision& precision) override {
    const double each = std::exp2(-precision.graded_bits);
    return {{.error = precision.angle_weight * rotations_ * each, .parameters = {each}},
            1,
            exact_t_count_ + rotations_ * rotation_t_count(each)};
  }

  void write(ir::Builder& b, const ir::Choice& choice) override {
    if (b.optional_qubit("control") || choice.parameters.size() != 1) {
      throw InputError("synthesised gates need an error, and cannot be controlled",
                       "remove the plan, and run the pass 'plan' again");
    }
    const ir::Qubits sys = b.qubits("sys");
    std::map<double, ir::FunctionId> turns;
    for (const ControlledGate& gate : gates_) {
      if (!is_synthesised(gate)) {
        write_gate(b, gate, std::nullopt, sys, ir::kCoarsePhaseBits);
        continue;
      }
      const auto [turn, fresh] = turns.try_emplace(std::abs(gate.angle));
      if (fresh) {
        turn->second = b.module().add({"turn", {{"target", ir::Role::Operand, 1}}});
        ir::Builder inner(b.module(), turn->second);
        inner.phase(ir::Qubit{0}, turn->first, choice.parameters.front());
        inner.finish();
      }
      b.call(gate.angle > 0 ? turn->second : ir::adjoint_of(b.module(), turn->second),
             {ir::just(sys[std::countr_zero(gate.controls)])});
    }
  }

 private:
  static bool is_synthesised(const ControlledGate& gate) {
    return gate.support() != 0 && is_inexact(gate);
  }

  GateList gates_;
  double rotations_ = 0;
  double exact_t_count_ = 0;
};

class GateSequence : public Construction {
 public:
  explicit GateSequence(ir::EncodingRef encoding)
      : encoding_(std::move(encoding)), gates_(std::get<ir::Gates>(encoding_->form).gates) {}

  std::string method() const override { return "gates"; }

  Knobs knobs() const override {
    return std::ranges::any_of(gates_, is_inexact) ? Knobs{"angles", true} : Knobs{};
  }

  Forecast forecast(const Precision& precision) override {
    if (precision.bits >= by_bits_.size()) by_bits_.resize(precision.bits + 1);
    std::optional<Forecast>& known = by_bits_[precision.bits];
    if (!known) known = add_up(precision.bits);
    Forecast result = *known;
    result.choice.error *= precision.angle_weight;
    return result;
  }

  void write(ir::Builder& b, const ir::Choice& choice) override {
    const std::optional<ir::Qubit> control = b.optional_qubit("control");
    const ir::Qubits sys = b.qubits("sys");
    const std::vector<bool> paired = cancelling_pairs(gates_);
    const unsigned bits = std::max(choice.angle_bits, ir::kCoarsePhaseBits);
    for (std::size_t i = 0; i < gates_.size(); ++i) {
      write_gate(b, gates_[i], paired[i] ? std::nullopt : control, sys, bits);
    }
  }

 private:
  Forecast add_up(unsigned bits) const {
    Forecast result{.norm = 1};
    for (const ControlledGate& gate : gates_) {
      result.choice.error += rounded_phase_error(added_angle(gate), bits);
      result.t_count += gate_t_count(gate) + rounded_phase_t_count(added_angle(gate), bits);
    }
    return result;
  }

  ir::EncodingRef encoding_;
  const std::vector<ControlledGate>& gates_;
  std::vector<std::optional<Forecast>> by_bits_;
};

/// Adds a word that is known only at run time into the gradient, where `flag` is 1 or absent. A
/// `sign` of 1 negates it.
void add_word(ir::Builder& b, std::optional<ir::Qubit> flag, std::optional<ir::Qubit> sign,
              ir::ExprId turns, unsigned bits) {
  ir::Function signature{
      .name = fmt::format("{}_by_word_{}{}", sign ? "rotate" : "phase", bits, flag ? "_ctrl" : ""),
      .registers = {{"control", ir::Role::Control, flag ? 1U : 0U},
                    {"sign", ir::Role::Control, sign ? 1U : 0U},
                    {"gradient", ir::Role::Catalyst, bits - ir::kCoarsePhaseBits}},
      .variables = {{"turns", ir::Type::Word}},
      .parameter_count = 1};
  const auto write = [&](ir::Builder& inner) {
    const ir::Qubits word = inner.scratch(bits);
    const ir::ExprId value = inner.read(ir::Variable{0});
    inner.within(
        [&] {
          for (unsigned bit = 0; bit < bits; ++bit) {
            inner.when(inner.bit_at(value, bit),
                       [&] { inner.cx(inner.optional_qubit("control"), word[bit]); });
          }
        },
        [&] {
          inner.call(phase_adder(b.module(), bits, sign.has_value()), {word, inner.qubits("sign")});
        });
  };
  b.call(ir::define_once(b.module(), std::move(signature), write), {ir::just(flag), ir::just(sign)},
         {turns});
}

class TabledGates : public Construction {
 public:
  TabledGates(ir::Gates form, bool counts_only)
      : form_(std::move(form)), counts_only_(counts_only) {}

  std::string method() const override { return kTabledMethod; }
  Knobs knobs() const override { return {"angles", true}; }

  Forecast forecast(const Precision& precision) override {
    const double half_step = std::ldexp(std::numbers::pi, -static_cast<int>(precision.bits));
    Forecast result{.norm = 1};
    for (const ControlledGate& gate : form_.gates) {
      if (is_inexact(gate)) result.choice.error += precision.angle_weight * half_step;
      result.t_count +=
          gate_t_count(gate) + rounded_phase_t_count(added_angle(gate), precision.bits);
    }
    return result;
  }

  void write(ir::Builder& b, const ir::Choice& choice) override {
    const unsigned bits = std::max(choice.angle_bits, ir::kCoarsePhaseBits);
    if (!table_) {
      auto words = std::make_shared<const std::vector<std::uint64_t>>(angle_words(form_, bits));
      const auto columns = static_cast<unsigned>(words->size());
      table_ = b.module().add(ir::Table{bits, 1, columns, counts_only_ ? nullptr : words});
    }
    // Free angles must not pair up, whatever they happen to be.
    GateList unpairable = form_.gates;
    for (ControlledGate& gate : unpairable) gate.angle = is_inexact(gate) ? 1 : gate.angle;
    const std::vector<bool> paired = cancelling_pairs(unpairable);
    const std::optional<ir::Qubit> control = b.optional_qubit("control");
    const ir::Qubits sys = b.qubits("sys");
    b.for_each(*table_, [&](std::span<const ir::ExprId> words) {
      auto word = words.begin();
      for (std::size_t i = 0; i < form_.gates.size(); ++i) {
        if (is_inexact(form_.gates[i])) {
          write_free_gate(b, form_.gates[i], control, sys, *word++, bits);
        } else {
          write_gate(b, form_.gates[i], paired[i] ? std::nullopt : control, sys, bits);
        }
      }
    });
  }

 private:
  static void write_free_gate(ir::Builder& b, const ControlledGate& gate,
                              std::optional<ir::Qubit> control, ir::QubitSpan sys, ir::ExprId word,
                              unsigned bits) {
    with_and_of(b, controls_of(gate, control, sys), [&](std::optional<ir::Qubit> flag) {
      if (gate.kind == GateKind::Phase) return add_word(b, flag, std::nullopt, word, bits);
      about_axis(b, gate.kind, sys[gate.target],
                 [&] { add_word(b, flag, sys[gate.target], word, bits); });
    });
  }

  ir::Gates form_;
  bool counts_only_;
  std::optional<ir::TableId> table_;
};

class TabledZString : public Construction {
 public:
  TabledZString(ir::Gates form, bool counts_only)
      : form_(std::move(form)), counts_only_(counts_only) {}

  std::string method() const override { return kTabledMethod; }
  Forecast forecast(const Precision& /*precision*/) override { return {.norm = 1}; }

  void write(ir::Builder& b, const ir::Choice& /*choice*/) override {
    const std::optional<ir::Qubit> control = b.optional_qubit("control");
    const ir::Qubits sys = b.qubits("sys");
    const auto bits = static_cast<unsigned>(sys.size());
    if (!table_) {
      auto words = std::make_shared<const std::vector<std::uint64_t>>(angle_words(form_, bits));
      table_ = b.module().add(ir::Table{bits, 1, 1, counts_only_ ? nullptr : words});
    }
    b.for_each(*table_, [&](std::span<const ir::ExprId> words) {
      for (unsigned bit = 0; bit < bits; ++bit) {
        const ControlledGate z{GateKind::Phase, power_of_two(bit), 0, std::numbers::pi};
        b.when(b.bit_at(words.front(), bit),
               [&] { write_gate(b, z, control, sys, ir::kCoarsePhaseBits); });
      }
    });
  }

 private:
  ir::Gates form_;
  bool counts_only_;
  std::optional<ir::TableId> table_;
};

class BitFlips : public Construction {
 public:
  explicit BitFlips(std::uint64_t index) : index_(index) {}

  std::string method() const override { return "bit_flips"; }
  Forecast forecast(const Precision& /*precision*/) override { return {.norm = 1}; }
  void write(ir::Builder& b, const ir::Choice& /*choice*/) override {
    flip_bits(b, b.optional_qubit("control"), index_, b.qubits("sys"));
  }

 private:
  std::uint64_t index_;
};

}  // namespace

bool has_free_angle(const ControlledGate& gate) { return gate.has_angle() && is_inexact(gate); }

bool is_z_string(const ir::Gates& form) {
  return !form.gates.empty() && std::ranges::all_of(form.gates, [](const ControlledGate& gate) {
    return gate.flips_sign() && std::has_single_bit(gate.controls);
  });
}

std::vector<std::uint64_t> angle_words(const ir::Gates& form, unsigned bits) {
  if (is_z_string(form)) {
    std::uint64_t qubits = 0;
    for (const ControlledGate& gate : form.gates) qubits ^= gate.controls;
    return {qubits};
  }
  std::vector<std::uint64_t> words;
  for (const ControlledGate& gate : form.gates) {
    if (!is_inexact(gate)) continue;
    words.push_back(round_turns(added_angle(gate) / (2 * std::numbers::pi), bits));
  }
  return words;
}

std::unordered_set<const ir::Encoding*> never_controlled(const ir::EncodingRef& root) {
  const std::vector<ir::EncodingRef> order = ir::post_order(root);
  std::unordered_set<const ir::Encoding*> plain;
  for (const ir::EncodingRef& encoding : order) plain.insert(encoding.get());
  const auto adds_no_control =
      Overloaded{[](const ir::Sum& sum) { return sum.terms.size() == 1; },
                 []<class Form>(const Form&) {
                   return std::is_same_v<Form, ir::Product> || std::is_same_v<Form, ir::Adjoint> ||
                          std::is_same_v<Form, ir::Kron> || std::is_same_v<Form, ir::Placed>;
                 }};
  for (const ir::EncodingRef& user : order | std::views::reverse) {
    if (plain.contains(user.get()) && std::visit(adds_no_control, user->form)) continue;
    for (const ir::EncodingRef& operand : ir::operands(*user)) plain.erase(operand.get());
  }
  return plain;
}

void write_y(ir::Builder& b, std::optional<ir::Qubit> flag, ir::Qubit target) {
  if (!flag) return b.gate(OpCode::Y, target);
  b.within([&] { b.gate(OpCode::Sdg, target); }, [&] { b.cx(flag, target); });
}

void write_hadamard(ir::Builder& b, std::optional<ir::Qubit> flag, ir::Qubit target) {
  if (!flag) return b.h(target);
  b.within(
      [&] {
        for (const OpCode code : {OpCode::S, OpCode::H, OpCode::T}) b.gate(code, target);
      },
      [&] { b.cx(flag, target); });
}

void write_rotation(ir::Builder& b, GateKind kind, std::optional<ir::Qubit> flag, ir::Qubit target,
                    double angle, unsigned bits) {
  about_axis(b, kind, target, [&] { write_z_rotation(b, flag, target, -angle / 2, bits); });
}

Constructions constructions(const ir::BasisState& form, const ir::EncodingRef& /*encoding*/,
                            const Options& /*options*/) {
  return just_one<BitFlips>(form.index);
}

Constructions constructions(const ir::Gates& form, const ir::EncodingRef& encoding,
                            const Options& options) {
  Constructions offered = just_one<GateSequence>(encoding);
  if (std::ranges::any_of(form.gates, is_inexact)) {
    offered.push_back(std::make_unique<SynthesisedGates>(form.gates));
    offered.push_back(std::make_unique<TabledGates>(form, options.counts_only));
  }
  if (is_z_string(form)) {
    offered.push_back(std::make_unique<TabledZString>(form, options.counts_only));
  }
  return offered;
}

}  // namespace qlathe::passes
