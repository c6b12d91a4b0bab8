#include "passes/estimation/walks.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ir/encoding.h"
#include "passes/encoding/amplitude_tree.h"
#include "passes/encoding/declare.h"
#include "passes/qsvt/gram.h"

namespace qlathe::passes {
namespace {

using ir::Builder;
using ir::OpCode;
using ir::Qubit;
using ir::QubitSpan;
using ir::Role;

/// Its block is the diagonal matrix of the column's entries.
ir::FunctionId entry_query(ir::Module& module, const ir::EncodingRef& column) {
  const unsigned bits = column->system_qubits();
  if (bits == 0) return encoding_function(module, column, true);
  return controllable(module, "entry", bits, bits + plan_of(module).of(column).signal_qubits,
                      [&](Builder& b, Qubit control, QubitSpan signal) {
                        call_encoding(b, column, control, signal, signal.subspan(bits));
                        for (std::size_t i = 0; const Qubit bit : b.qubits("sys")) {
                          Qubit both{};
                          b.within([&] { b.gate(OpCode::And, control, bit, both = b.scratch()); },
                                   [&] { b.cx(both, signal[i++]); });
                        }
                      });
}

void load_word(Builder& b, QubitSpan qubits) {
  for (unsigned bit = 0; bit < qubits.size(); ++bit) {
    b.when(b.bit_at(b.read(ir::Variable{0}), bit), [&] { b.x(qubits[bit]); });
  }
}

/// A state that is a block is tried for until its signal qubits are all 0.
void prepare_until_it_works(Builder& b, const ir::EncodingRef& start, QubitSpan sys) {
  const ir::Qubits signal = b.scratch(plan_of(b.module()).of(start).signal_qubits);
  if (signal.empty()) return call_encoding(b, start, std::nullopt, sys, signal);
  const ir::Variable ready = b.variable("ready", ir::Type::Bit);
  const ir::Variable stray = b.variable("stray", ir::Type::Bit);
  b.loop_while(b.is_zero(b.read(ready)), [&] {
    for (const Qubit qubit : sys) b.reset(qubit);
    call_encoding(b, start, std::nullopt, sys, signal);
    b.assign(ready, b.is_zero(b.word(0)));
    for (const Qubit qubit : signal) {
      b.measure(qubit, stray);
      b.reset(qubit);
      b.when(b.read(stray), [&] { b.assign(ready, b.is_zero(b.word(1))); });
    }
  });
}

}  // namespace

ir::Function query_signature(const ir::Plan& plan, std::string name, bool controlled,
                             unsigned system, unsigned signal) {
  return {std::move(name),
          {{"control", Role::Control, controlled ? 1U : 0U},
           {"sys", Role::Operand, system},
           {"signal", Role::Signal, signal},
           {"gradient", Role::Catalyst, plan.catalyst_qubits}}};
}

ir::FunctionId controllable(ir::Module& module, std::string name, unsigned system, unsigned signal,
                            const std::function<void(Builder&, Qubit, QubitSpan)>& write) {
  return ir::define_once(
      module, query_signature(plan_of(module), std::move(name), true, system, signal),
      [&](Builder& b) { write(b, b.qubits("control").front(), b.qubits("signal")); });
}

ir::FunctionId part_query(ir::Module& module, ir::FunctionId query, Part part) {
  const ir::FunctionId id = controllable(
      module, part == Part::Real ? "real_part" : "imaginary_part",
      module[query].qubits(Role::Operand).size(), module[query].qubits(Role::Signal).size() + 1,
      [&](Builder& b, Qubit control, QubitSpan signal) {
        const Qubit test = signal.front();
        const Qubit both = b.scratch();
        b.within(
            [&] {
              b.h(test);
              if (part == Part::Imaginary) b.gate(OpCode::Sdg, test);
              b.within(
                  [&] { b.gate(OpCode::And, control, test, both); },
                  [&] { b.call(query, {ir::just(both), b.qubits("sys"), signal.subspan(1)}); });
            },
            [&] { b.cx(control, test); });
      });
  return *(module[id].adjoint = id);
}

Walk part_walk(ir::Module& module, const ir::EncodingRef& column, Part part) {
  return {.name = part == Part::Real ? "estimate_real" : "estimate_imaginary",
          .query = part_query(module, entry_query(module, column), part),
          .takes_word = column->rows > 1,
          .prepare = load_word};
}

Walk shifted_walk(ir::Module& module, const ir::EncodingRef& column, double& shift) {
  const ir::Plan& plan = plan_of(module);
  const unsigned bits = plan.readout.angle_bits;
  const AmplitudeTree weights(std::vector{std::sqrt(shift), std::sqrt(1 - shift)});
  shift = std::norm(weights.rounded(bits)(0, 0));
  const ir::FunctionId entry = entry_query(module, column);
  ir::Function signature = query_signature(plan, "shifted", false, 1 + column->system_qubits(),
                                           module[entry].qubits(Role::Signal).size() + 1);
  const ir::FunctionId query = ir::define_once(module, std::move(signature), [&](Builder& b) {
    const ir::Qubits sys = b.qubits("sys");
    const ir::Qubits signal = b.qubits("signal");
    const Qubit term = signal.front();
    b.within([&] { b.call(weights.declare(module, "shift", bits, false), {ir::just(term)}); },
             [&] {
               b.gate(OpCode::CZ, sys.front(), term);
               b.call(entry,
                      {ir::just(term), QubitSpan(sys).subspan(1), QubitSpan(signal).subspan(1)});
             });
  });
  return {.name = "estimate_size", .query = query, .takes_word = true, .prepare = load_word};
}

Walk norm_walk(ir::Module& module, const ir::EncodingRef& matrix) {
  const ir::Plan& plan = plan_of(module);
  const unsigned system = matrix->system_qubits();
  const unsigned address = matrix->input_qubits();
  // System qubits that the output lacks are copied into signal qubits, for the reflections to see.
  const unsigned copied = system - matrix->output_qubits();
  ir::Function signature = query_signature(plan, "prepare", false, system + address,
                                           std::max(copied + plan.of(matrix).signal_qubits, 1U));
  const ir::FunctionId query = ir::define_once(module, std::move(signature), [&](Builder& b) {
    const ir::Qubits sys = b.qubits("sys");
    const ir::Qubits signal = b.qubits("signal");
    for (unsigned bit = 0; bit < address; ++bit) b.cx(sys[system + bit], sys[bit]);
    call_encoding(b, matrix, std::nullopt, QubitSpan(sys).first(system),
                  QubitSpan(signal).subspan(copied));
    for (unsigned bit = 0; bit < copied; ++bit) b.cx(sys[system - copied + bit], signal[bit]);
  });
  return {.name = "estimate_norm",
          .query = query,
          .starts_from_zero = true,
          .address_qubits = address,
          .takes_word = address > 0,
          .prepare = [address](Builder& b, QubitSpan sys) { load_word(b, sys.last(address)); }};
}

Walk eigenvalue_walk(ir::Module& module, const ir::EncodingRef& hermitian,
                     const ir::EncodingRef& start) {
  const bool as_it_is =
      is_own_inverse(hermitian) && plan_of(module).of(hermitian).signal_qubits > 0;
  return {.name = "estimate_eigenvalue",
          .query = as_it_is
                       ? encoding_function(module, hermitian, true)
                       : part_query(module, encoding_function(module, hermitian, true), Part::Real),
          .prepare = [start](Builder& b, QubitSpan sys) { prepare_until_it_works(b, start, sys); }};
}

ir::EncodingRef planned_gram_factor(const ir::Plan& plan, const ir::EncodingRef& hermitian) {
  if (const auto* sum = std::get_if<ir::Sum>(&hermitian->form); sum && sum->terms.size() == 1) {
    const auto& [scale, operand] = sum->terms.front();
    return scale.imag() == 0 && scale.real() > 0 ? planned_gram_factor(plan, operand) : nullptr;
  }
  const ir::EncodingRef factor = gram_factor(hermitian);
  return plan.choices.contains(factor.get()) ? factor : nullptr;
}

Walk singular_value_walk(ir::Module& module, const ir::EncodingRef& factor,
                         const ir::EncodingRef& start) {
  const ir::Plan& plan = plan_of(module);
  // System qubits that only one side has are copied into signal qubits, for the reflections to see.
  const unsigned both = std::min(factor->input_qubits(), factor->output_qubits());
  const unsigned copied = factor->system_qubits() - both;
  ir::Function signature = query_signature(plan, "factor", false, factor->system_qubits(),
                                           std::max(copied + plan.of(factor).signal_qubits, 1U));
  const ir::FunctionId query = ir::define_once(module, std::move(signature), [&](Builder& b) {
    const ir::Qubits sys = b.qubits("sys");
    const ir::Qubits signal = b.qubits("signal");
    const auto copy = [&](unsigned from) {
      for (unsigned bit = from; bit < sys.size(); ++bit) b.cx(sys[bit], signal[bit - both]);
    };
    copy(factor->input_qubits());
    call_encoding(b, factor, std::nullopt, sys, QubitSpan(signal).subspan(copied));
    copy(factor->output_qubits());
  });
  return {.name = "estimate_eigenvalue",
          .query = query,
          .prepare = [start](Builder& b, QubitSpan sys) { prepare_until_it_works(b, start, sys); }};
}

}  // namespace qlathe::passes
