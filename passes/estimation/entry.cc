#include "passes/estimation/entry.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "ir/encoding.h"
#include "passes/encoding/declare.h"
#include "passes/estimation/budget.h"
#include "passes/estimation/gradient.h"
#include "passes/estimation/phase.h"

namespace qlathe::passes {
namespace {

using ir::Role;

void prepare_gradient(ir::Builder& entry) {
  const ir::Plan& plan = plan_of(entry.module());
  if (plan.catalyst_qubits == 0) return;
  const ir::FunctionId prepare = ir::define_once(
      entry.module(), {"prepare_gradient", {{"target", Role::Operand, plan.catalyst_qubits}}},
      [&](ir::Builder& b) {
        for (const ir::Qubit qubit : b.qubits("target")) {
          b.h(qubit);
          b.phase(qubit, ir::catalyst_angle(index(qubit)), plan.catalyst_error);
        }
      });
  entry.call(prepare, {entry.function().qubits(Role::Catalyst)});
}

/// Returns the builder, so that more can follow.
ir::Builder write_block(ir::Module& module, const ir::EncodingRef& operand) {
  const ir::Plan& plan = plan_of(module);
  module.entry = module.add({"main",
                             {{"sys", Role::Operand, operand->system_qubits()},
                              {"signal", Role::Signal, plan.of(operand).signal_qubits},
                              {"gradient", Role::Catalyst, plan.catalyst_qubits}}});
  ir::Builder b(module, *module.entry);
  b.within([&] { prepare_gradient(b); },
           [&] { call_encoding(b, operand, std::nullopt, b.qubits("sys"), b.qubits("signal")); });
  return b;
}

/// A shot counts if `rejected` is all 0.
void write_sample(ir::Module& module, const ir::Sample& goal) {
  ir::Builder b = write_block(module, goal.operand);
  const std::uint32_t system = goal.operand->system_qubits();
  const std::uint32_t all = b.function().argument_qubits();
  for (std::uint32_t qubit = 0; qubit < all; ++qubit) {
    b.function().results.push_back(
        b.variable(qubit < system ? "index" : "rejected", ir::Type::Bit));
    b.measure(ir::Qubit{qubit}, b.function().results.back());
  }
  if (system > 0) module.outputs.push_back({"index", ir::OutputKind::Bits, system});
  if (all > system) module.outputs.push_back({"rejected", ir::OutputKind::Bits, all - system});
  b.finish();
}

/// Writes the entry of a readout, which turns measured phases into the values.
class ReadoutWriter {
 public:
  ReadoutWriter(ir::Module& module, const ir::Estimate& goal)
      : module_(module),
        goal_(goal),
        readout_(plan_of(module).readout),
        alpha_(plan_of(module).of(goal.operand).alpha),
        b_(module, *module.entry) {}

  void write(const Options& options) {
    prepare_gradient(b_);
    const ir::Form& form = goal_.operand->form;
    if (const auto* norm = std::get_if<ir::Norm>(&form)) {
      write_norm(norm_walk(module_, norm->operand));
    } else if (const auto* drawn = std::get_if<ir::Eigenvalue>(&form)) {
      report({eigenvalue(*drawn)});
    } else if (goal_.operand->cols > 1) {
      report(read_by_gradient(b_, goal_, options));
    } else {
      const std::optional<TwoStages> stages =
          goal_.real_part_only && readout_.shots == 1 ? two_stages(readout_) : std::nullopt;
      report(stages ? in_two_stages(*stages) : by_parts());
    }
    b_.finish();
  }

 private:
  using enum ir::ExprKind;
  using Values = std::vector<ir::ExprId>;

  ir::ExprId times(double factor, ir::ExprId value) {
    return b_.compute(Multiply, b_.real(factor), value);
  }

  /// What the estimator of a part takes for this entry.
  Values entry_argument(std::uint64_t entry) {
    return goal_.operand->rows > 1 ? Values{b_.word(entry)} : Values{};
  }

  PhaseEstimator estimator(const Walk& walk) {
    if (readout_.shots == 1) {
      return phase_estimator(module_, walk,
                             numerics::phase_window(readout_.half_width, readout_.failure));
    }
    const ShallowWindow shallow = shallow_window(readout_, walk.starts_from_zero);
    shrinkage_ = shallow.shrinkage;
    return shallow.window ? phase_estimator(module_, walk, *shallow.window)
                          : single_query(module_, walk);
  }

  /// For half of the phase, to within `reach`.
  PhaseEstimator half_phase_estimator(const Walk& walk, double reach, double failure) {
    return phase_estimator(module_, walk,
                           numerics::phase_window(std::min(2 * reach, std::numbers::pi), failure));
  }

  /// Over many shots, its mean is the cosine of the phase.
  ir::ExprId cosine(const PhaseEstimator& estimator, Values arguments) {
    const ir::ExprId turns = call_for_turns(b_, estimator, {}, std::move(arguments));
    const ir::ExprId value = b_.compute(Cos, times(2 * std::numbers::pi, turns));
    return shrinkage_ == 1 ? value : times(1 / shrinkage_, value);
  }

  ir::ExprId half_phase_cosine(const PhaseEstimator& estimator, Values arguments) {
    const ir::ExprId turns = call_for_turns(b_, estimator, {}, std::move(arguments));
    return b_.compute(Cos, times(std::numbers::pi, centred(b_, turns)));
  }

  /// Many shots each report the square of the norm, since only that can be had without bias.
  void write_norm(const Walk& walk) {
    const std::uint64_t count = goal_.operand->rows;
    if (readout_.shots == 1) {
      const PhaseEstimator size = half_phase_estimator(walk, readout_.half_width, readout_.failure);
      Values values;
      for (std::uint64_t entry = 0; entry < count; ++entry) {
        values.push_back(half_phase_cosine(size, entry_argument(entry)));
      }
      return report(values);
    }
    const PhaseEstimator square = estimator(walk);
    for (std::uint64_t entry = 0; entry < count; ++entry) {
      const ir::ExprId twice = b_.compute(Add, b_.real(1), cosine(square, entry_argument(entry)));
      add_result(module_.name + (count > 1 ? fmt::format("_{}", entry) : "") + "_squared",
                 times(alpha_ * alpha_ / 2, twice));
    }
  }

  /// The square of a singular value is (1 + cos phase) / 2, so its phase may be twice as rough.
  ir::ExprId eigenvalue(const ir::Eigenvalue& drawn) {
    const ir::EncodingRef factor = planned_gram_factor(plan_of(module_), drawn.matrix());
    if (!factor)
      return cosine(estimator(eigenvalue_walk(module_, drawn.matrix(), drawn.start())), {});
    const PhaseEstimator doubled = half_phase_estimator(
        singular_value_walk(module_, factor, drawn.start()), readout_.half_width, readout_.failure);
    return times(0.5, b_.compute(Add, b_.real(1), cosine(doubled, {})));
  }

  Values by_parts() {
    std::vector parts{estimator(part_walk(module_, goal_.operand, Part::Real))};
    if (!goal_.real_part_only) {
      parts.push_back(estimator(part_walk(module_, goal_.operand, Part::Imaginary)));
    }
    Values values;
    for (std::uint64_t entry = 0; entry < goal_.operand->rows; ++entry) {
      for (const PhaseEstimator& part : parts)
        values.push_back(cosine(part, entry_argument(entry)));
    }
    return values;
  }

  /// If the sign is wrong, the value is within w / (1 - w) of 0, and the shifted one is still
  /// positive.
  Values in_two_stages(const TwoStages& stages) {
    constexpr double kGridAllowance = 0.99;
    double w = stages.shift;
    const Walk size_walk = shifted_walk(module_, goal_.operand, w);
    const PhaseEstimator rough =
        phase_estimator(module_, part_walk(module_, goal_.operand, Part::Real),
                        numerics::phase_window(kGridAllowance * w / (1 - w), stages.sign_failure));
    const PhaseEstimator size =
        half_phase_estimator(size_walk, (1 - w) * readout_.half_width, stages.size_failure);
    Values values;
    for (std::uint64_t entry = 0; entry < goal_.operand->rows; ++entry) {
      const ir::Variable negative = b_.variable("negative", ir::Type::Bit);
      b_.assign(negative, b_.compute(RealLess, cosine(rough, entry_argument(entry)), b_.real(0)));
      const ir::ExprId shifted =
          half_phase_cosine(size, {b_.compute(Or, b_.word(2 * entry), b_.read(negative))});
      const ir::ExprId sign =
          b_.compute(Subtract, b_.real(1), times(2, b_.compute(ToReal, b_.read(negative))));
      values.push_back(b_.compute(Multiply, sign,
                                  times(1 / (1 - w), b_.compute(Subtract, shifted, b_.real(w)))));
    }
    return values;
  }

  /// Takes entries of the block, each followed by its imaginary part unless the goal is real.
  void report(const Values& values) {
    const std::size_t parts = goal_.real_part_only ? 1 : 2;
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::string name = module_.name.empty() ? "value" : module_.name;
      if (values.size() > parts) name += fmt::format("_{}", i / parts);
      if (parts == 2) name += i % 2 == 0 ? "_re" : "_im";
      const ir::ExprId value = times(goal_.scale * alpha_, values[i]);
      const bool moved = goal_.offset != 0 && i % parts == 0;
      add_result(std::move(name), moved ? b_.compute(Add, b_.real(goal_.offset), value) : value);
    }
  }

  void add_result(std::string name, ir::ExprId value) {
    b_.function().results.push_back(b_.variable(std::move(name), ir::Type::Real));
    b_.assign(b_.function().results.back(), value);
  }

  ir::Module& module_;
  const ir::Estimate& goal_;
  const ir::ReadoutChoice& readout_;
  double alpha_;
  double shrinkage_ = 1;  ///< Of the estimators so far; see ShallowWindow.
  ir::Builder b_;
};

}  // namespace

void write_entry(ir::Module& module, const Options& options) {
  if (module.entry) return;
  if (const auto* goal = std::get_if<ir::Export>(&module.goal))
    write_block(module, goal->operand).finish();
  if (const auto* goal = std::get_if<ir::Sample>(&module.goal)) write_sample(module, *goal);
  if (const auto* goal = std::get_if<ir::Estimate>(&module.goal)) {
    module.entry =
        module.add({"main", {{"gradient", Role::Catalyst, plan_of(module).catalyst_qubits}}});
    ReadoutWriter(module, *goal).write(options);
  }
}

}  // namespace qlathe::passes
