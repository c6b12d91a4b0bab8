#include "runtime/bottom_up/sampling.h"

#include <fmt/core.h>

#include <random>

#include "ir/figures.h"
#include "runtime/bottom_up/analysis.h"
#include "runtime/progress.h"

namespace qlathe::runtime {

ir::Complex reported_value(std::span<const ir::Value> results) {
  if (results.empty() || results.size() > 2) {
    throw CheckFailure("the circuit does not report one number",
                       "compare it with the output that it was compiled from");
  }
  return {results.front().real, results.size() == 2 ? results.back().real : 0};
}

std::vector<ir::Complex> checked_readout_values(const ir::Module& module,
                                                std::span<const double> means) {
  std::vector<ir::Complex> values = ir::readout_values(module, means);
  if (!values.empty()) return values;
  throw CheckFailure("the circuit does not report the numbers of a readout",
                     "compare it with the output that it was compiled from");
}

std::vector<ir::Complex> draw_readout(const ir::Module& module, BottomUp& simulation,
                                      std::uint64_t seed) {
  const std::uint64_t runs = ir::repetitions_of(module);
  constexpr std::uint64_t kMostRuns = 100'000;
  if (runs > kMostRuns) {
    throw TooLarge(
        fmt::format("it is the mean of {} runs, and at most {} are simulated", runs, kMostRuns));
  }
  std::mt19937_64 seeds(seed);
  std::vector<double> means(module[*module.entry].results.size());
  Step step("drawing", "readout", static_cast<double>(runs));
  for (std::uint64_t run = 0; run < runs; ++run) {
    step.reach(static_cast<double>(run));
    for (std::size_t i = 0; const ir::Value& result : simulation.sample(seeds())) {
      means[i++] += result.real / static_cast<double>(runs);
    }
  }
  return checked_readout_values(module, means);
}

ir::Module before_final_measurements(ir::Module module) {
  ir::Function& entry = module[*module.entry];
  ir::Body body = *entry.body();
  // A file may copy the outcomes before it reports them, and state its phase after them.
  std::vector<ir::Variable> outcomes = entry.results;
  std::vector<ir::Op> phases;
  for (std::uint32_t qubit = entry.argument_qubits(); qubit > 0; body.ops.pop_back()) {
    const auto fault = [&] {
      return bottom_up::fault_in(entry, "does not end by measuring each of its qubits");
    };
    if (body.ops.empty() || outcomes.size() != entry.argument_qubits()) throw fault();
    const ir::Op& op = body.ops.back();
    if (op.code == ir::OpCode::GlobalPhase) {
      phases.push_back(op);
    } else if (op.code == ir::OpCode::Assign &&
               body.expression(op.expression()).kind == ir::ExprKind::Variable) {
      std::ranges::replace(outcomes, op.variable(), body.expression(op.expression()).variable());
    } else if (--qubit;
               op != ir::Op{ir::OpCode::Measure, false, {qubit, index(outcomes[qubit]), 0}}) {
      throw fault();
    }
  }
  body.ops.insert(body.ops.end(), phases.begin(), phases.end());
  entry.results.clear();
  module.outputs.clear();
  entry.definition = std::make_shared<const ir::Body>(std::move(body));
  return module;
}

}  // namespace qlathe::runtime
