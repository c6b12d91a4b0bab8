#include "driver/count.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "ir/adjoint.h"
#include "ir/depth.h"
#include "ir/figures.h"
#include "passes/optimize/stages.h"
#include "support/parallel.h"

namespace qlathe::driver {
namespace {

Cost cost_after(std::string_view pass, ir::Module module, const passes::Options& options) {
  if (!module.entry) return {std::string(pass)};
  ir::mirror_adjoints(module);
  ir::CircuitCounts counts = ir::count_gates(module);
  counts.gates.t_worst += passes::optimize::toffoli_surcharge(counts.gates, options);
  return {std::string(pass), counts.qubits, std::move(counts.gates)};
}

/// The plan's forecasts are in proportion to the T count, so the real count gives their scale.
std::vector<MethodChoice> method_choices(const ir::Plan& plan, double t_count) {
  std::vector<MethodChoice> choices;
  for (const auto& [encoding, choice] : plan.choices) {
    if (choice.alternatives.empty()) continue;
    std::vector<ir::Alternative> methods = choice.alternatives;
    const double forecast = methods.front().t_count;
    for (ir::Alternative& method : methods) {
      if (forecast > 0 && t_count > 0) method.t_count *= t_count / forecast;
      method.t_count = std::round(method.t_count);
    }
    methods.front().t_count = t_count;
    choices.push_back({choice.name, std::move(methods)});
  }
  std::ranges::sort(choices, {}, &MethodChoice::encoding);
  return choices;
}

TrainingCost training_cost(const Training& training, const Job& job,
                           const std::vector<CircuitCost>& costs) {
  const std::vector<std::size_t>& edges = training.edges;
  std::vector<CircuitCost> steps(edges.size() - 1, no_cost("step"));
  TrainingCost result{training.name, steps.size(), {}, no_cost("whole")};
  for (std::size_t i = 0; i < costs.size(); ++i) {
    std::map<std::size_t, std::uint64_t> by_step;
    for (const std::size_t request : job.circuits[i].requests) {
      if (request < edges.front() || request >= edges.back()) continue;
      ++by_step[std::ranges::upper_bound(edges, request) - edges.begin() - 1];
    }
    for (const auto& [step, instances] : by_step) {
      add_to(steps[step], costs[i], instances);
      add_to(result.whole, costs[i], instances);
    }
  }
  result.dearest_step = *std::ranges::max_element(steps, [](const auto& a, const auto& b) {
    return a.cost.gates.t_worst < b.cost.gates.t_worst;
  });
  return result;
}

CircuitCost circuit_cost(const Circuit& circuit, const Settings& settings, bool per_pass) {
  std::vector<Cost> passes;
  if (per_pass && circuit.module.entry) {
    passes.push_back(cost_after("input", circuit.module, settings.options));
  }
  const auto observe = [&](std::string_view pass, const ir::Module& module) {
    if (per_pass) passes.push_back(cost_after(pass, module, settings.options));
  };
  ir::Module module = lower(circuit, settings, observe);
  const std::uint64_t runs = runs_of(circuit, module);
  CircuitCost cost = cost_of(std::move(module), settings);
  cost.passes = std::move(passes);
  cost.place = circuit.place;
  cost.instances = circuit.instances();
  cost.repetitions = runs;
  return cost;
}

}  // namespace

CircuitCost no_cost(std::string name) { return {.cost = {std::move(name)}, .instances = 0}; }

void add_to(CircuitCost& total, const CircuitCost& circuit, std::uint64_t instances) {
  const std::uint64_t runs = circuit.repetitions / circuit.instances * instances;
  total.cost.qubits = std::max(total.cost.qubits, circuit.cost.qubits);
  total.cost.gates.add(circuit.cost.gates, runs);
  total.t_depth += circuit.t_depth * runs;
  total.instances += instances;
}

CircuitCost CountReport::total() const {
  CircuitCost total = no_cost("total");
  for (const CircuitCost& circuit : circuits) add_to(total, circuit, circuit.instances);
  return total;
}

CircuitCost cost_of(ir::Module module, const Settings& settings) {
  CircuitCost result{{module.name}};
  const std::map<std::string, double> figures = ir::figures_of(module);
  if (figures.contains("alpha")) result.alpha = figures.at("alpha");
  result.repetitions = ir::repetitions_of(module);
  if (module.plan) result.ledger = module.plan->ledger;
  if (figures.contains("error")) {
    result.error = figures.at("error");
  } else if (!ir::goal_operand(module.goal)) {
    result.error = settings.options.error;
  }
  if (!module.entry) return result;
  ir::mirror_adjoints(module);
  const ir::CircuitCounts counts = ir::count_gates(module);
  result.cost = {module.name, counts.qubits, counts.gates};
  result.t_depth = ir::t_depth(module);
  if (module.plan) result.choices = method_choices(*module.plan, counts.gates.t_worst.get_d());
  for (const ir::FunctionCounts& function : counts.functions) {
    result.functions.push_back(
        {{module[function.function].name, function.qubits, function.per_call}, function.calls});
  }
  return result;
}

CountReport count(const Job& job, Settings settings, bool per_pass) {
  settings.options.counts_only = true;
  CountReport report{std::vector<CircuitCost>(job.circuits.size()), job.notes, {}, job.rivals};
  for_each_index(job.circuits.size(), [&](std::size_t i) {
    report.circuits[i] = circuit_cost(job.circuits[i], settings, per_pass);
  });
  for (const Training& training : job.trainings) {
    TrainingCost cost = training_cost(training, job, report.circuits);
    if (cost.whole.instances > 0) report.trainings.push_back(std::move(cost));
  }
  return report;
}

}  // namespace qlathe::driver
