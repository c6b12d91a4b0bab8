#include "runtime/verify/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <cmath>

#include "ir/counts.h"
#include "ir/encoding.h"
#include "ir/figures.h"
#include "runtime/bottom_up/sampling.h"
#include "runtime/progress.h"
#include "runtime/reference/readouts.h"
#include "runtime/verify/block_error.h"
#include "runtime/verify/flat_columns.h"
#include "runtime/verify/output_names.h"
#include "support/error.h"

namespace qlathe::runtime {
namespace {

constexpr std::uint64_t kShots = 200;
/// For the final gates, shots are doubled up to this many while they miss about as often as
/// allowed.
constexpr std::uint64_t kMostShots = 3200;
constexpr std::uint64_t kFlatRuns = 8;
constexpr std::uint64_t kMostRuns = 200'000;
/// A sound circuit fails each of the five looks at its shots at most this often.
constexpr double kFalseAlarm = 2e-7;

/// P(at least as many of the shots miss as did), if each does with this probability.
double chance_of_missing(const Finding& finding, double probability) {
  if (finding.misses == 0) return 1;
  const boost::math::binomial misses(static_cast<double>(finding.shots), probability);
  return cdf(complement(misses, static_cast<double>(finding.misses - 1)));
}

/// Whether the misses are too many to rule out a circuit that fails somewhat too often, and too few
/// to show one.
bool is_doubtful(const Finding& finding, double allowed) {
  const double expected = allowed * static_cast<double>(finding.shots);
  return static_cast<double>(finding.misses) > std::max(0.0, expected - std::sqrt(expected)) &&
         chance_of_missing(finding, allowed) >= kFalseAlarm;
}

double largest_error(const ir::Estimate& goal, std::vector<ir::Complex> wanted,
                     const std::vector<ir::Complex>& values) {
  if (values.size() != wanted.size()) {
    throw CheckFailure(fmt::format("the circuit reports {} numbers, and the readout has {}",
                                   values.size(), wanted.size()),
                       "compare it with the output that it was compiled from");
  }
  if (std::holds_alternative<ir::Eigenvalue>(goal.operand->form)) {
    wanted = {reference_value(goal, (values.front().real() - goal.offset) / goal.scale).value()};
  }
  double largest = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double error = std::abs(values[i] - goal.offset - goal.scale * wanted[i]);
    largest = std::isnan(error) ? HUGE_VAL : std::max(largest, error);
  }
  return largest;
}

/// OpenQASM without annotations has no roles, so all of its qubits seem to be operands. The true
/// ones come first, in a register named `sys`.
bool has_plain_ancillas(const ir::Function& entry) {
  return !entry.registers.empty() && entry.registers.front().name == "sys" &&
         entry.qubits(ir::Role::Operand).size() > entry.registers.front().size;
}

/// Whether it is a file with no functions, or no roles, to simulate it by.
bool is_flat(const ir::Module& circuit) {
  const ir::Function& entry = circuit[*circuit.entry];
  return !circuit.plan && entry.body() &&
         (has_plain_ancillas(entry) ||
          std::ranges::count(entry.body()->ops, ir::OpCode::Call, &ir::Op::code) == 0);
}

bool has_roles(const ir::Module& circuit) {
  return circuit.plan || std::ranges::any_of(ir::callees_first(circuit), [&](ir::FunctionId id) {
           return circuit[id].shortcut != ir::Shortcut::None ||
                  std::ranges::any_of(circuit[id].registers, [](const ir::Register& reg) {
                    return reg.role != ir::Role::Operand && reg.role != ir::Role::Scratch;
                  });
         });
}

std::size_t operand_qubits(const ir::Module& circuit, const ir::Encoding& matrix) {
  const ir::Function& entry = circuit[*circuit.entry];
  if (is_flat(circuit) && !entry.registers.empty()) {
    if (entry.registers.front().name == "sys") return entry.registers.front().size;
    if (matrix.system_qubits() == 0) return 0;
  }
  return entry.qubits(ir::Role::Operand).size();
}

class GoalChecker {
 public:
  GoalChecker(const ir::Module& circuit, std::uint64_t seed, std::size_t memory_limit)
      : circuit_(circuit), seed_(seed), memory_limit_(memory_limit) {}

  Finding check(const ir::Goal& goal) {
    const auto* readout = std::get_if<ir::Estimate>(&goal);
    Finding finding = readout ? check(*readout) : check(std::get<ir::Export>(goal));
    if (simulation_) finding.sampled_functions = simulation_->sampled_functions();
    return finding;
  }

 private:
  /// Made when first needed: it would refuse the measurements of a flat file.
  BottomUp& simulation() {
    return simulation_ ? *simulation_ : simulation_.emplace(circuit_, nullptr, memory_limit_);
  }

  Finding check(const ir::Export& goal) {
    const std::map<std::string, double> figures = ir::figures_of(circuit_);
    const double alpha = figures.contains("alpha") ? figures.at("alpha") : 1;
    const std::size_t operands = operand_qubits(circuit_, *goal.operand);
    if (operands != goal.operand->system_qubits()) {
      throw CheckFailure(fmt::format("the circuit has {} operand qubits, and the matrix needs {}",
                                     operands, goal.operand->system_qubits()),
                         "compare it with the output that it was compiled from; a file with "
                         "ancillas must declare its operand first, and name it sys");
    }
    if (is_flat(circuit_)) return check_flat(goal, alpha);
    const BlockDifference found = block_difference(simulation(), goal.operand, alpha);
    require_within(found, goal.error, alpha);
    return {found.error, goal.error};
  }

  /// Gate by gate, on a few runs if it measures.
  Finding check_flat(const ir::Export& goal, double alpha) {
    Finding finding{.budget = goal.error, .drawn_runs = collapses(circuit_) ? kFlatRuns : 0};
    for (std::uint64_t run = 0; run < std::max<std::uint64_t>(1, finding.drawn_runs); ++run) {
      const BlockDifference found = flat_block_difference(circuit_, goal.operand, alpha,
                                                          seed_ * kFlatRuns + run, memory_limit_);
      require_within(found, goal.error, alpha);
      finding.measured = std::max(finding.measured, found.error);
      if (found.sampled) finding.sampled_functions = {circuit_[*circuit_.entry].name};
    }
    return finding;
  }

  void require_within(const BlockDifference& found, double budget, double alpha) {
    const double believed = circuit_.plan ? alpha : believed_alpha(alpha, found.longest_column);
    if (is_within_budget(found.error, budget, believed)) return;
    fail(fmt::format("the block is off by {:.3g}, most on the input {}, and the budget is {:.3g}",
                     found.error, found.worst_input, budget));
  }

  Finding check(const ir::Estimate& goal) {
    check_output_names(circuit_, goal);
    if ((is_flat(circuit_) || !has_roles(circuit_)) &&
        ir::count_gates(circuit_).gates.t_worst > 0) {
      throw TooLarge(
          "a readout is simulated by its functions and their roles, and this file is flat, or not "
          "in the annotated form");
    }
    const std::vector<ir::Complex> exact = reference_values(goal);
    if (exact.empty()) throw TooLarge("its reference value is too dear to work out classically");
    const std::uint64_t runs = ir::repetitions_of(circuit_);
    if (runs > kMostRuns / kShots)
      throw TooLarge(fmt::format("each of its shots is the mean of {} runs", runs));
    const bool is_drawn = std::holds_alternative<ir::Eigenvalue>(goal.operand->form);
    Finding finding{.budget = goal.within * std::abs(goal.scale), .shots = kShots};
    std::vector<double> errors;
    const double allowed = 1 - goal.confidence;
    const bool is_final = ir::count_gates(circuit_).gates.pending.empty();
    Step step("the shots of", circuit_.name, kMostShots);
    for (std::uint64_t shot = 0; shot < finding.shots; ++shot) {
      step.reach(static_cast<double>(kMostShots * shot) / static_cast<double>(finding.shots));
      errors.push_back(largest_error(
          goal, exact, draw_readout(circuit_, simulation(), seed_ * kMostShots + shot)));
      if (!(errors.back() <= finding.budget)) ++finding.misses;
      if (is_final && shot + 1 == finding.shots &&
          2 * finding.shots <= std::min(kMostShots, kMostRuns / runs) &&
          is_doubtful(finding, allowed)) {
        finding.shots *= 2;
      }
    }
    std::ranges::sort(errors);
    finding.measured =
        errors[static_cast<std::size_t>(goal.confidence * static_cast<double>(finding.shots - 1))];
    if (simulation().catalyst_error() > allowed) {
      fail(fmt::format("the phase gradient is off by {:.3g}", simulation().catalyst_error()));
    }
    if (chance_of_missing(finding, allowed) < kFalseAlarm) {
      fail(fmt::format("{} of {} shots are off by more than {:.3g}", finding.misses, finding.shots,
                       finding.budget));
    }
    if (circuit_.plan) {
      const ir::EncodingRef root = ir::goal_operand(circuit_.goal);
      const bool is_block = !is_drawn && !std::holds_alternative<ir::Norm>(root->form);
      check_encoding(is_block ? root : ir::operands(*root).front());
    }
    return finding;
  }

  /// Holds each function of this encoding that the entry reaches to the plan's bound.
  void check_encoding(const ir::EncodingRef& encoding) {
    const ir::Choice& choice = circuit_.plan->of(encoding);
    for (const ir::FunctionId id : ir::callees_first(circuit_)) {
      const std::string& name = circuit_[id].name;
      if (name != choice.name && name != choice.name + "_ctrl") continue;
      const BlockDifference found = block_difference(simulation(), encoding, choice.alpha, id);
      if (is_within_budget(found.error, choice.error, choice.alpha)) continue;
      for (const ir::EncodingRef& operand : ir::operands(*encoding)) check_below(operand);
      throw CheckFailure(fmt::format(
          "the block of the function '{}' is off by {:.3g}, most on the input {}, and its "
          "share of the budget is {:.3g}",
          name, found.error, found.worst_input, choice.error));
    }
  }

  void check_below(const ir::EncodingRef& root) {
    for (const ir::EncodingRef& encoding : ir::post_order(root)) check_encoding(encoding);
  }

  [[noreturn]] void fail(const std::string& cause) {
    if (circuit_.plan) check_below(ir::goal_operand(circuit_.goal));
    throw CheckFailure(cause);
  }

  const ir::Module& circuit_;
  std::optional<BottomUp> simulation_;
  std::uint64_t seed_;
  std::size_t memory_limit_;
};

}  // namespace

Finding check_against_goal(const ir::Module& circuit, const ir::Goal& goal, std::uint64_t seed,
                           std::size_t memory_limit) {
  if (const auto* draws = std::get_if<ir::Sample>(&goal)) {
    check_output_names(circuit, *draws);
    return GoalChecker(before_final_measurements(circuit), seed, memory_limit)
        .check(ir::Goal(ir::Export{draws->operand, draws->error}));
  }
  return GoalChecker(circuit, seed, memory_limit).check(goal);
}

}  // namespace qlathe::runtime
