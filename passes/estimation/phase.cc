#include "passes/estimation/phase.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "ir/adjoint.h"
#include "passes/arithmetic/adders.h"
#include "passes/arithmetic/selection.h"
#include "passes/encoding/amplitude_tree.h"
#include "passes/qsvt/phase_step.h"

namespace qlathe::passes {
namespace {

using ir::Builder;
using ir::OpCode;
using ir::Qubit;
using ir::QubitSpan;
using ir::Role;

/// Measures the qubits of a register from the highest down, into the word that the function
/// returns.
class FourierReader {
 public:
  explicit FourierReader(Builder& b)
      : b_(b), module_(b.module()), angle_bits_(plan_of(module_).readout.angle_bits) {}

  void dither(Qubit spare) {
    for (unsigned i = 0; i < kDitherBits; ++i) measure(spare);
  }

  void measure(Qubit qubit) {
    outcomes_.push_back(b_.variable(fmt::format("m{}", outcomes_.size()), ir::Type::Bit));
    b_.h(qubit);
    b_.measure(qubit, outcomes_.back());
    b_.reset(qubit);
  }

  /// One qubit of the semiclassical Fourier transform: the bits so far give its phase.
  void correct_and_measure(Qubit qubit) {
    const std::size_t known = std::min<std::size_t>(outcomes_.size(), angle_bits_ - 1);
    ir::Qubits word;
    b_.within(
        [&] {
          word = b_.scratch(known + 1);
          for (std::size_t i = 0; i < known; ++i) {
            b_.when(b_.read(outcomes_[outcomes_.size() - known + i]),
                    [&] { b_.cx(qubit, word[i]); });
          }
        },
        [&] { b_.call(phase_adder(module_, word.size(), false), {word}); });
    measure(qubit);
  }

  void return_outcome() {
    const ir::Variable result = b_.variable("outcome", ir::Type::Word);
    for (std::size_t i = 0; i < outcomes_.size(); ++i) {
      const ir::ExprId bit = b_.compute(ir::ExprKind::ShiftLeft, b_.read(outcomes_[i]), b_.word(i));
      b_.assign(result, b_.compute(ir::ExprKind::Or, b_.read(result), bit));
    }
    b_.function().results = {result};
  }

 private:
  Builder& b_;
  ir::Module& module_;
  unsigned angle_bits_;
  std::vector<ir::Variable> outcomes_;
};

/// The control register holds k from 0 to steps * 2^low_bits - 1, and applies the k-th power of the
/// walk. Its high bits carry the window. Its low bits are uniform, so each is made, used and
/// measured in turn on one qubit, as the inverse Fourier transform reaches it.
class EstimatorWriter {
 public:
  EstimatorWriter(Builder& b, const Walk& walk, numerics::PhaseWindow window)
      : b_(b),
        module_(b.module()),
        angle_bits_(plan_of(module_).readout.angle_bits),
        window_(std::move(window)),
        walk_(walk),
        self_inverse_(module_[walk.query].adjoint == walk.query),
        sys_(b.scratch(module_[walk.query].qubits(Role::Operand).size())),
        signal_(b.scratch(module_[walk.query].qubits(Role::Signal).size())),
        one_(b.scratch()),
        reader_(b) {}

  void write() {
    if (walk_.prepare) walk_.prepare(b_, sys_);
    const ir::Qubits high = b_.scratch(index_bits(window_.steps));
    const bool has_low_bits = window_.low_bits > 0;
    const Qubit lowest = has_low_bits ? b_.scratch() : high.front();
    b_.call(AmplitudeTree(window_.amplitudes).declare(module_, "window", angle_bits_, false),
            {high});
    if (has_low_bits) b_.h(lowest);
    b_.x(one_);
    step(lowest);
    apply_high_bits(high);

    const Qubit spare = b_.scratch();
    reader_.dither(spare);
    for (std::size_t i = high.size(); i-- > 0;) reader_.correct_and_measure(high[i]);
    for (unsigned bit = window_.low_bits; bit-- > 1;) {
      b_.h(spare);
      advance(spare, power_of_two(bit));
      reader_.correct_and_measure(spare);
    }
    if (has_low_bits) reader_.correct_and_measure(lowest);
    b_.x(one_);
    finish();
  }

  void write_single_query() {
    if (walk_.prepare) walk_.prepare(b_, sys_);
    b_.h(one_);
    if (self_inverse_) {
      step(one_);
    } else {
      b_.call(walk_.query, {sys_, signal_});
      reflect(one_, {});
    }
    reader_.measure(one_);
    finish();
  }

 private:
  void finish() {
    for (const Qubit qubit : signal_) b_.reset(qubit);
    for (const Qubit qubit : sys_) b_.reset(qubit);
    reader_.return_outcome();
  }

  void reflect(Qubit control, QubitSpan also) {
    b_.call(reflection(module_, signal_.size() + also.size()), {ir::just(control), signal_, also});
  }

  /// About the space that the walk starts in.
  void reflect(Qubit control) {
    const std::size_t zeros = walk_.starts_from_zero ? sys_.size() - walk_.address_qubits : 0;
    reflect(control, QubitSpan(sys_).first(zeros));
  }

  void step(Qubit control) {
    if (self_inverse_) {
      b_.call(walk_.query, {ir::just(control), sys_, signal_});
    } else {
      b_.call(walk_.query, {sys_, signal_});
      reflect(control, {});
      b_.call(ir::adjoint_of(module_, walk_.query), {sys_, signal_});
    }
    reflect(control);
  }

  /// Puts the branch where `control` is 1 an even number of steps ahead, by walking half of them:
  /// between two reflections the other branch walks backwards.
  void advance(Qubit control, std::uint64_t steps) {
    b_.within(
        [&] {
          b_.x(control);
          reflect(control);
        },
        [&] { b_.repeat(steps / 2, [&] { step(one_); }); });
  }

  /// The top bit is worth only as much as the window needs. Where it is set, the bits below it
  /// are raised meanwhile to make up the difference.
  void apply_high_bits(QubitSpan high) {
    const QubitSpan below = high.first(high.size() - 1);
    const std::uint64_t shortfall = power_of_two(high.size()) - window_.steps;
    b_.within(
        [&] {
          if (shortfall == 0) return;
          ir::Qubits addend;
          b_.within(
              [&] {
                addend = b_.scratch(below.size());
                for (unsigned bit = 0; bit < below.size(); ++bit) {
                  if (bit_of(shortfall, bit)) b_.cx(high.back(), addend[bit]);
                }
              },
              [&] { b_.call(adder(module_, below.size()), {addend, below}); });
        },
        [&] {
          for (unsigned bit = 0; bit < high.size(); ++bit) {
            const std::uint64_t weight = power_of_two(bit) - (bit == below.size() ? shortfall : 0);
            if (weight << window_.low_bits > 1) advance(high[bit], weight << window_.low_bits);
          }
        });
  }

  Builder& b_;
  ir::Module& module_;
  unsigned angle_bits_;
  numerics::PhaseWindow window_;
  const Walk& walk_;
  bool self_inverse_;
  ir::Qubits sys_;
  ir::Qubits signal_;
  Qubit one_;  ///< Held at 1, so that a step needs no second, uncontrolled copy.
  FourierReader reader_;
};

ir::Function estimator_signature(const ir::Module& module, const Walk& walk) {
  ir::Function signature{
      .name = walk.name,
      .registers = {{"gradient", Role::Catalyst, plan_of(module).catalyst_qubits}},
      .parameter_count = walk.takes_word ? 1U : 0U,
      .shortcut = ir::Shortcut::Walk};
  if (walk.takes_word) signature.variables = {{"which", ir::Type::Word}};
  return signature;
}

}  // namespace

PhaseEstimator phase_estimator(ir::Module& module, const Walk& walk, numerics::PhaseWindow window) {
  if (window.low_bits == 0 && window.steps % 2 == 1) {
    // Every bit but the lowest must be worth an even number of steps.
    window.amplitudes.push_back(0);
    ++window.steps;
  }
  const unsigned bits = index_bits(window.steps) + window.low_bits + kDitherBits;
  return {ir::define_once(module, estimator_signature(module, walk),
                          [&](Builder& b) { EstimatorWriter(b, walk, window).write(); }),
          bits};
}

PhaseEstimator single_query(ir::Module& module, const Walk& walk) {
  return {ir::define_once(module, estimator_signature(module, walk),
                          [&](Builder& b) { EstimatorWriter(b, walk, {}).write_single_query(); }),
          1};
}

PhaseEstimator register_reader(ir::Module& module, unsigned qubits) {
  ir::Function signature{"read_register",
                         {{"target", Role::Operand, qubits},
                          {"gradient", Role::Catalyst, plan_of(module).catalyst_qubits}}};
  const auto write = [&](Builder& b) {
    FourierReader reader(b);
    reader.dither(b.scratch());
    const ir::Qubits target = b.qubits("target");
    for (std::size_t i = qubits; i-- > 0;) reader.correct_and_measure(target[i]);
    reader.return_outcome();
  };
  return {ir::define_once(module, std::move(signature), write), qubits + kDitherBits};
}

ir::ExprId call_for_turns(Builder& b, const PhaseEstimator& estimator, QubitSpan qubits,
                          std::vector<ir::ExprId> arguments) {
  const ir::Variable outcome = b.variable("outcome", ir::Type::Word);
  b.call(estimator.function, {qubits}, std::move(arguments), outcome);
  return b.compute(ir::ExprKind::Multiply, b.real(std::ldexp(1, -static_cast<int>(estimator.bits))),
                   b.compute(ir::ExprKind::ToReal, b.read(outcome)));
}

ir::ExprId centred(Builder& b, ir::ExprId turns) {
  using enum ir::ExprKind;
  return b.compute(Subtract, turns, b.compute(Floor, b.compute(Add, turns, b.real(0.5))));
}

}  // namespace qlathe::passes
