#include "passes/qsvt/queries.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "ir/adjoint.h"
#include "numerics/polynomial/generalized_phases.h"
#include "numerics/polynomial/phases.h"
#include "passes/arithmetic/adders.h"
#include "passes/arithmetic/selection.h"
#include "passes/qsvt/phase_step.h"
#include "support/error.h"

namespace qlathe::passes {
namespace {

using ir::Qubit;
using ir::QubitSpan;

constexpr std::uint64_t kMaxSolvedDegree = 16'000'000;
constexpr std::uint64_t kMaxDegreeSolvedForCounts = 20'000;
constexpr std::uint64_t kMaxGeneralizedDegreeSolvedForCounts = 2'000;

double rounding_error(std::uint64_t angles, unsigned bits) {
  return std::ldexp(std::numbers::pi * static_cast<double>(angles), -static_cast<int>(bits));
}

double solver_tolerance(const SequencePolynomial& polynomial, unsigned bits) {
  return polynomial.generalized
             ? std::clamp(rounding_error(polynomial.degree, bits) / 8, 1e-11, 1e-4)
             : std::clamp(rounding_error(polynomial.degree, bits) / 64, 1e-11, 1e-6);
}

/// Each part is scaled to at most this height. Nearer 1, a long sequence is slow to solve for.
double headroom(const SequencePolynomial& polynomial) {
  if (polynomial.slack > 0) return 1 - polynomial.slack;
  return 1 - std::clamp(1e-7 * static_cast<double>(polynomial.degree), 1e-3, 1e-2);
}

double angle_of_word(std::uint64_t word, unsigned bits) {
  return std::ldexp(2 * std::numbers::pi * static_cast<double>(word), -static_cast<int>(bits));
}

bool takes_last_query(const numerics::Part& part, std::uint64_t degree) {
  return part.odd == (degree % 2 == 1);
}

/// One phase for each of `degree` queries, of which the part may skip the last.
std::vector<double> phases_of(const numerics::Part& part, std::span<const ir::Complex> series,
                              double scale, std::uint64_t degree, double tolerance) {
  const std::uint64_t queries = degree - (takes_last_query(part, degree) ? 0 : 1);
  std::vector<double> terms = numerics::series_of(part, series, queries);
  for (double& term : terms) term = part.height > 0 ? term / scale : 0;
  if (queries == 0) return {std::acos(terms.front())};
  std::vector<double> phases = numerics::qsvt_phases(terms, tolerance);
  phases.resize(degree);
  return phases;
}

/// Emits e^(i angle X) on `qubit`, where the angle is words[selector] / 2^bits turns.
void turn_qubit(ir::Builder& b, std::optional<Qubit> control, Qubit qubit, QubitSpan selector,
                unsigned bits, std::span<const ir::ExprId> words) {
  b.h(qubit);
  call_phase_step(b, {control, qubit, selector, {}}, bits, words);
  b.h(qubit);
}

/// A weighted sum of the identity and the query, on one more signal qubit.
ir::FunctionId shifted_query(ir::Module& module, ir::FunctionId query, std::uint64_t shift,
                             bool controlled) {
  const auto size = [&](ir::Role role) {
    return static_cast<std::uint32_t>(module[query].qubits(role).size());
  };
  ir::Function signature{
      fmt::format("shifted_{}_{}{}", shift, module[query].name, controlled ? "_ctrl" : ""),
      {{"control", ir::Role::Control, controlled ? 1U : 0U},
       {"sys", ir::Role::Operand, size(ir::Role::Operand)},
       {"signal", ir::Role::Signal, size(ir::Role::Signal) + 1},
       {"gradient", ir::Role::Catalyst, plan_of(module).catalyst_qubits}}};
  return ir::define_once(module, std::move(signature), [&](ir::Builder& b) {
    const ir::Qubits signal = b.qubits("signal");
    Qubit on = signal.front();
    b.within(
        [&] {
          turn_qubit(b, std::nullopt, on, {}, kWeightBits, std::array{b.word(shift)});
          if (!controlled) return;
          b.gate(ir::OpCode::And, b.qubits("control").front(), signal.front(), on = b.scratch());
        },
        [&] { b.call(query, {ir::just(on), b.qubits("sys"), QubitSpan(signal).subspan(1)}); });
  });
}

ir::Qubits followed_by(QubitSpan first, QubitSpan second) {
  ir::Qubits all(first.begin(), first.end());
  all.insert(all.end(), second.begin(), second.end());
  return all;
}

}  // namespace

double operand_weight(std::uint64_t shift) {
  return std::pow(std::sin(angle_of_word(shift, kWeightBits)), 2);
}

PhasedQueries::PhasedQueries(SequencePolynomial polynomial, unsigned bits)
    : polynomial_(std::move(polynomial)), bits_(bits), parts_(polynomial_.parts) {
  if (polynomial_.generalized) parts_ = {{polynomial_.degree % 2 == 1, false, polynomial_.modulus}};
  parts_.resize(power_of_two(selector_qubits()), {.odd = parts_.back().odd});
  for (std::size_t half = parts_.size() / 2; half > 0; half /= 2) split_weights(half);
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    if (parts_[i].height == 0) continue;
    alpha_ = std::max(alpha_, parts_[i].height / weights_[i] / headroom(polynomial_));
  }
}

void PhasedQueries::split_weights(std::size_t half) {
  const unsigned bits = std::min(bits_, kWeightBits);
  std::vector<double> finer;
  std::vector<std::uint64_t>& words = angles_.emplace_back();
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    std::array<double, 2> heights{};
    for (std::size_t j = 0; j < 2 * half; ++j) heights[j / half] += parts_[2 * half * i + j].height;
    const double angle = std::atan2(std::sqrt(heights[1]), std::sqrt(heights[0]));
    words.push_back(std::clamp<std::uint64_t>(round_turns(angle / (2 * std::numbers::pi), bits),
                                              heights[1] > 0, power_of_two(bits - 2) - 1));
    const double built = angle_of_word(words.back(), bits);
    finer.push_back(weights_[i] * std::pow(std::cos(built), 2));
    finer.push_back(weights_[i] * std::pow(std::sin(built), 2));
  }
  weights_ = std::move(finer);
}

void PhasedQueries::prepare_selector(ir::Builder& b, QubitSpan selector) const {
  for (std::size_t level = 0; level < angles_.size(); ++level) {
    std::vector<ir::ExprId> words;
    for (const std::uint64_t word : angles_[level]) words.push_back(b.word(word));
    turn_qubit(b, std::nullopt, selector[selector.size() - 1 - level], selector.last(level),
               std::min(bits_, kWeightBits), words);
  }
}

double PhasedQueries::error() const {
  if (polynomial_.shift > 0 && bits_ < kWeightBits) return HUGE_VAL;
  const std::uint64_t degree = polynomial_.degree;
  return rounding_error(polynomial_.generalized ? 2 * degree + 2 : degree, bits_) +
         solver_tolerance(polynomial_, bits_);
}

unsigned PhasedQueries::signal_qubits(unsigned query_signal_qubits) const {
  return 1 + selector_qubits() + std::max(query_signal_qubits, 1U) +
         (polynomial_.shift > 0 ? 1 : 0);
}

double PhasedQueries::t_count(double query_t_count, unsigned query_signal_qubits, unsigned covered,
                              const Options& options) const {
  const unsigned inner = signal_qubits(query_signal_qubits) - 1 - selector_qubits();
  const double weighing = phase_step_t_count(0, 0, std::min(bits_, kWeightBits), options);
  double step = (phase_step_t_count(selector_qubits(), inner, bits_, options) +
                 phase_step_t_count(selector_qubits(), inner + covered, bits_, options)) /
                2;
  if (polynomial_.generalized) step += phase_step_t_count(0, 0, bits_, options);
  if (polynomial_.shift > 0) step += 2 * weighing;
  return static_cast<double>(polynomial_.degree) * (query_t_count + step) +
         2 * selector_qubits() * weighing;
}

std::vector<std::uint64_t> PhasedQueries::phase_words() const {
  const auto word = [&](double angle) {
    return round_turns(angle / (2 * std::numbers::pi), bits_);
  };
  const double tolerance = solver_tolerance(polynomial_, bits_);
  std::vector<ir::Complex> series = polynomial_.series();
  std::vector<std::uint64_t> words;
  if (polynomial_.generalized) {
    for (ir::Complex& term : series) term = alpha_ > 0 ? term / alpha_ : 0;
    for (const auto& [reflection, turn] : numerics::generalized_phases(series, tolerance)) {
      words.insert(words.end(), {word(reflection), word(turn)});
    }
    return words;
  }
  words.resize(polynomial_.degree * parts_.size());
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const std::vector<double> phases =
        phases_of(parts_[i], series, alpha_ * weights_[i], polynomial_.degree, tolerance);
    for (std::size_t k = 0; k < phases.size(); ++k) words[k * parts_.size() + i] = word(phases[k]);
  }
  return words;
}

void PhasedQueries::solve(ir::Module& module, const Options& options, const std::string& why) {
  const std::uint64_t degree = polynomial_.degree;
  const bool generalized = polynomial_.generalized;
  const bool wanted =
      !options.counts_only ||
      degree <= (generalized ? kMaxGeneralizedDegreeSolvedForCounts : kMaxDegreeSolvedForCounts);
  if (wanted && degree > kMaxSolvedDegree) {
    throw TooLarge(fmt::format("{} needs {} phases, and at most {} are solved for", why, degree,
                               kMaxSolvedDegree),
                   "'qlathe count' gives the cost all the same; to get a circuit, regularise or "
                   "rescale the data");
  }
  const std::vector<std::uint64_t> words = wanted ? phase_words() : std::vector<std::uint64_t>();
  auto next = words.begin();
  const auto table = [&](std::uint64_t rows, unsigned queries) {
    ir::Table made{bits_, rows, queries * row_width(), nullptr};
    if (wanted) {
      const auto start =
          std::exchange(next, next + static_cast<std::ptrdiff_t>(rows * made.columns));
      made.words = std::make_shared<const std::vector<std::uint64_t>>(start, next);
    }
    return module.add(made);
  };
  if (generalized) first_ = table(1, 1);
  pairs_ = table((degree - 1) / 2, 2);
  last_ = table(1, 2 - degree % 2);
}

void PhasedQueries::write(ir::Builder& b, const Query& query) const {
  ir::Module& module = b.module();
  const std::size_t width = row_width();
  const std::uint64_t degree = polynomial_.degree;
  const std::optional<Qubit> control = b.optional_qubit("control");
  const ir::Qubits sys = b.qubits("sys");
  const ir::Qubits signal = b.qubits("signal");
  const Qubit sign = signal.front();
  const QubitSpan selector = QubitSpan(signal).subspan(1, selector_qubits());
  const QubitSpan inner = QubitSpan(signal).subspan(1 + selector.size());

  // With no phases between them, queries cancel in pairs, so an even sequence need not control
  // them.
  const bool mixed = !std::ranges::all_of(
      parts_, [&](const numerics::Part& part) { return takes_last_query(part, degree); });
  const bool switched = mixed || (control && degree % 2 == 1);
  const ir::FunctionId forward = polynomial_.shift > 0 ? shifted_query(module, query.function(true),
                                                                       polynomial_.shift, switched)
                                                       : query.function(switched);
  const std::array queries{forward, ir::adjoint_of(module, forward)};
  const auto phase = [&](QubitSpan projected, std::span<const ir::ExprId> words) {
    call_phase_step(b, {control, sign, selector, projected}, bits_, words.first(parts_.size()));
    if (polynomial_.generalized) turn_qubit(b, control, sign, {}, bits_, words.last(1));
  };
  const auto step = [&](std::size_t position, std::optional<Qubit> on,
                        std::span<const ir::ExprId> row) {
    const std::size_t side = (position + query.adjoint_first) % 2;
    b.call(queries[side], {ir::just(on), sys, inner});
    phase(followed_by(inner, QubitSpan(sys).subspan(query.kept[side])),
          row.subspan(position * width, width));
  };
  const auto for_parts = [&](auto wanted, auto emit) {
    if (std::ranges::none_of(parts_, wanted)) return;
    select(b, control, selector, parts_.size(), [&](std::uint64_t i, std::optional<Qubit> flag) {
      if (wanted(parts_[i])) emit(flag);
    });
  };

  // Every query is the same function, so that the last one is sure to undo those before it.
  const std::optional<Qubit> on = !switched ? std::nullopt : control ? control : b.scratch();
  const std::optional<Qubit> last_on = mixed ? b.scratch() : on;
  b.function().shortcut = ir::Shortcut::Sequence;
  b.within(
      [&] {
        b.h(sign);
        prepare_selector(b, selector);
        if (on != control && on) b.x(*on);
        for_parts(
            [&](const numerics::Part& part) { return mixed && takes_last_query(part, degree); },
            [&](std::optional<Qubit> flag) { b.cx(flag, *last_on); });
      },
      [&] {
        if (polynomial_.generalized) {
          b.for_each(first_, [&](std::span<const ir::ExprId> row) { phase({}, row); });
        }
        if (module[pairs_].rows > 0) {
          b.for_each(pairs_, [&](std::span<const ir::ExprId> row) {
            for (const std::size_t position : {0, 1}) step(position, on, row);
          });
        }
        b.for_each(last_, [&](std::span<const ir::ExprId> row) {
          for (std::size_t position = 0; position < row.size() / width; ++position) {
            step(position, (position + 1) * width == row.size() ? last_on : on, row);
          }
        });
        for_parts([](const numerics::Part& part) { return part.imaginary; },
                  [&](std::optional<Qubit> flag) { b.phase(flag, std::numbers::pi / 2); });
      });
}

}  // namespace qlathe::passes
