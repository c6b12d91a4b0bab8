#include "driver/run_circuit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>

#include "driver/pipeline.h"
#include "driver/run.h"
#include "ir/builder.h"
#include "ir/outputs.h"
#include "runtime/flat/outline.h"
#include "runtime/ideal/idealise.h"
#include "support/error.h"

namespace qlathe::driver {
namespace {

bool checks_indices(const ir::Module& module) {
  return !module.outputs.empty() && module.outputs.back().name == ir::kInvalidIndexOutput &&
         module.outputs.back().size == 1;
}

/// Throws if a shot met an invalid index. Otherwise drops the output that says so.
void require_valid_indices(const ir::Module& module, runtime::ShotCounts& counts) {
  if (!checks_indices(module)) return;
  const std::span others = std::span(module.outputs).first(module.outputs.size() - 1);
  for (auto& [shot, outcome] : std::exchange(counts.outcomes, {})) {
    if (const std::uint64_t line = outcome.results.back().word; line != 0) {
      throw InputError(
          fmt::format("on line {} of the source, an index that depends on a measurement was out of "
                      "range, or named a qubit twice",
                      line),
          "test the index with `if` before it is used");
    }
    outcome.results.pop_back();
    if (others.empty()) continue;
    const std::string shorter = ir::format_shot(others, outcome.results);
    counts.outcomes[shorter] = std::move(outcome);
  }
}

/// Measures the entry's first `count` qubits, as one register that comes before any other output.
void measure_at_end(ir::Module& module, std::uint32_t count) {
  const ir::Body old = *module[*module.entry].body();
  ir::Builder builder(module, *module.entry);
  for (const ir::Op& op : old.ops) builder.append(op);
  std::vector<ir::Variable>& results = builder.function().results;
  for (std::uint32_t qubit = 0; qubit < count; ++qubit) {
    const ir::Variable bit = builder.variable("measured", ir::Type::Bit);
    builder.measure(ir::Qubit{qubit}, bit);
    results.insert(results.begin() + qubit, bit);
  }
  builder.finish();
  module.outputs.insert(module.outputs.begin(), {"measured", ir::OutputKind::Bits, count});
}

/// Rotations that measure send each shot its own way. Unless following each takes about a second,
/// they are taken at their mean, if that moves no frequency by more than its standard error may be.
void share_gadgets(ir::Module& module, std::uint64_t shots, std::vector<std::string>& notes) {
  const auto has_gates = [&](ir::FunctionId id) { return module[id].body() != nullptr; };
  if (!module.entry || !std::ranges::all_of(ir::callees_first(module), has_gates)) return;
  const std::uint32_t entry = index(*module.entry);
  const runtime::flat::Outline outline = runtime::flat::outline_functions(module)[entry];
  const auto qubits =
      static_cast<int>(std::min<std::uint64_t>(64, ir::total_qubits(module)[entry]));
  const auto count = static_cast<double>(shots);
  if (outline.is_clifford || count * outline.gates * (50 + std::ldexp(0.1, qubits)) < 1e9) return;

  ir::Module ideal = module;
  const runtime::Idealised done = runtime::idealise(ideal, {}, 0.5 / std::sqrt(count));
  if (!done.drops_measurements) return;
  module = std::move(ideal);
  notes.push_back(fmt::format(
      "synthesised rotations were multiplied out and replaced by exact ones, which moves any "
      "probability by at most {:.2g}; --flat follows each shot through their measurements",
      done.error));
  std::ranges::move(sampling_notes(done.sampled_functions), std::back_inserter(notes));
}

}  // namespace

CircuitRun run_circuit(ir::Module module, const Settings& settings,
                       const SimulationRequest& request) {
  const std::uint32_t declared = module.entry ? module[*module.entry].argument_qubits() : 0;
  if (settings.error_given || settings.after) module = lower(std::move(module), settings);

  CircuitRun run{.qubits = declared};
  if (request.state) {
    runtime::FinalState state =
        runtime::final_state(module, {{0, 1}}, settings.seed, request.options);
    if (!state.results.empty()) {
      const std::string shot = ir::format_shot(ir::outputs_of(module), state.results);
      run.counts.outcomes[shot] = {std::move(state.results), 1};
      run.notes.emplace_back("this is the state that one shot leaves, after any measurements");
    }
    require_valid_indices(module, run.counts);
    run.counts.dropped_weight = state.dropped_weight;
    if (const runtime::BasisState& highest = state.amplitudes.rbegin()->first; highest != 0) {
      run.qubits = std::max(run.qubits, mpz_sizeinbase(highest.get_mpz_t(), 2));
    }
    run.state = std::move(state.amplitudes);
    return run;
  }
  if (declared > 0 && module[*module.entry].body() &&
      module[*module.entry].results.size() == (checks_indices(module) ? 1 : 0)) {
    measure_at_end(module, declared);
    run.notes.emplace_back(
        "the circuit has no results, so all its qubits were measured at the end; --state prints "
        "amplitudes");
  }
  if (!settings.flat) share_gadgets(module, request.shots, run.notes);
  runtime::FlatOptions options = request.options;
  options.keeps_results = checks_indices(module);
  run.counts = runtime::sample_shots(module, request.shots, settings.seed, options);
  require_valid_indices(module, run.counts);
  return run;
}

}  // namespace qlathe::driver
