#include "driver/simulating_host.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <exception>

#include "ir/encoding.h"
#include "ir/figures.h"
#include "runtime/bottom_up/sampling.h"
#include "runtime/flat/simulate.h"
#include "runtime/reference/readouts.h"
#include "runtime/reference/reference.h"
#include "runtime/verify/block_error.h"

namespace qlathe::driver {
namespace {

/// Each holds a compiled circuit.
constexpr std::size_t kMostShapesKept = 256;

ir::Module module_for(ir::Goal goal) {
  ir::Module module;
  module.name = "readout";
  module.goal = std::move(goal);
  return module;
}

frontend::Reading with_reference(const ir::Estimate& readout, ir::Complex value) {
  return {value, runtime::reference_value(readout, value.real()).value_or(kUnknown)};
}

}  // namespace

SimulatingHost::SimulatingHost(const Settings& settings, const RunOptions& options)
    : ReferenceHost(settings.options),
      settings_(settings),
      show_(options.progress),
      shapes_(settings) {
  if (!options.checkpoint.empty()) checkpoint_.emplace(options.checkpoint);
}

void SimulatingHost::progress(const frontend::Progress& progress) {
  if (show_) show_(progress);
}

std::optional<frontend::SavedState> SimulatingHost::restore(const std::string& name) {
  checkpoint_used_ = true;
  std::optional<frontend::SavedState> state =
      checkpoint_ ? checkpoint_->restore(name) : std::nullopt;
  if (state) {
    notes_.insert(fmt::format("'{}' was restored from {}", name, checkpoint_->path().string()));
  }
  return state;
}

void SimulatingHost::save(const std::string& name, frontend::SavedState state) {
  checkpoint_used_ = true;
  if (checkpoint_) checkpoint_->save(name, std::move(state));
}

frontend::Evaluation SimulatingHost::run(const Source& program) {
  frontend::Evaluation evaluation;
  std::exception_ptr fault;
  try {
    evaluation = evaluate(program, settings_, *this);
  } catch (const Error&) {
    fault = std::current_exception();
  }
  if (checkpoint_) checkpoint_->flush();
  if (fault) std::rethrow_exception(fault);
  if (checkpoint_ && !checkpoint_used_) notes_.insert("this program saves no checkpoint");
  return evaluation;
}

frontend::Reading SimulatingHost::estimate(const ir::Estimate& readout, std::uint64_t key) {
  const std::optional<std::size_t> shape = shapes_.see(readout);
  // The report lists promises, and counts circuits beside their rivals.
  is_done_with_readout_ = shape && !settings_.classical && !has_promises(readout, *shape);
  if (const auto known = shape ? too_large_.find(*shape) : too_large_.end();
      known != too_large_.end()) {
    skipped_.emplace(key, known->second);
    return ReferenceHost::estimate(readout, key);
  }
  try {
    if (shape && !settings_.flat) return draw_repeat(readout, *shape, seed_for(key));
    const ir::Module module = module_for(readout);
    const ir::Module compiled =
        shape ? lower_repeat(module, settings_, guard_) : lower(module, settings_, guard_);
    return with_reference(readout, draw(compiled, seed_for(key)).front());
  } catch (const TooLarge& error) {
    const std::string& why = skipped_[key] = skipped_note(module_for(readout), error);
    if (shape) too_large_[*shape] = why;
    return ReferenceHost::estimate(readout, key);
  }
}

std::vector<frontend::Reading> SimulatingHost::estimate_all(const ir::Estimate& readout,
                                                            std::uint64_t key) {
  std::vector<frontend::Reading> readings = ReferenceHost::estimate_all(readout, key);
  const ir::Module module = module_for(readout);
  const bool repeats = shapes_.see(readout).has_value();
  try {
    const ir::Module compiled =
        repeats ? lower_repeat(module, settings_, guard_) : lower(module, settings_, guard_);
    for (std::size_t i = 0; const ir::Complex value : draw(compiled, seed_for(key))) {
      readings[i++].value = value;
    }
  } catch (const TooLarge& error) {
    skipped_.emplace(key, skipped_note(module, error));
  }
  return readings;
}

std::vector<frontend::Reading> SimulatingHost::sample(const ir::Sample& draws, std::uint64_t key) {
  const ir::Module module = module_for(draws);
  try {
    const std::optional<numerics::Matrix> ideal = runtime::reference_matrix(draws.operand);
    if (!ideal) throw TooLarge("its vector is too long to hold");
    return coupled_draws(
        accepted_state(runtime::before_final_measurements(lower(module, settings_, guard_))),
        ideal->entries, draws.shots, seed_for(key));
  } catch (const TooLarge& error) {
    skipped_.emplace(key, skipped_note(module, error));
    return ReferenceHost::sample(draws, key);
  }
}

std::vector<ir::Complex> SimulatingHost::draw(const ir::Module& module, std::uint64_t seed) {
  if (settings_.flat) {
    const std::uint64_t runs = ir::repetitions_of(module);
    std::vector<double> means(module[*module.entry].results.size());
    for (const auto& [shot, outcome] :
         runtime::sample_shots(module, runs, seed, {.memory_limit = state_memory(settings_)})
             .outcomes) {
      const double share = static_cast<double>(outcome.count) / static_cast<double>(runs);
      for (std::size_t i = 0; i < means.size(); ++i) means[i] += share * outcome.results[i].real;
    }
    return runtime::checked_readout_values(module, means);
  }
  runtime::BottomUp simulation(module, &proofs_, state_memory(settings_));
  std::vector<ir::Complex> values = runtime::draw_readout(module, simulation, seed);
  note_sampled(simulation);
  return values;
}

ExportResult SimulatingHost::export_result(const Circuit& circuit,
                                           std::vector<std::string>& notes) {
  const auto& goal = std::get<ir::Export>(circuit.module.goal);
  ExportResult result{.budget = goal.error};
  try {
    const ir::Module module = lower(circuit, settings_, guard_);
    result.cost = cost_of(module, settings_);
    const double alpha = result.cost.alpha.value_or(1);
    if (settings_.flat) {
      result.measured_error =
          runtime::flat_block_difference(module, goal.operand, alpha, settings_.seed,
                                         state_memory(settings_))
              .error;
    } else {
      runtime::BottomUp simulation(module, nullptr, state_memory(settings_));
      result.measured_error = runtime::block_error(simulation, goal.operand, alpha);
      note_sampled(simulation);
    }
    // A flat run may carry a random global phase.
    if (!settings_.flat && !runtime::is_within_budget(*result.measured_error, goal.error, alpha)) {
      throw CheckFailure(fmt::format("the block of '{}' is off by {:.3g}, and the budget is {:.3g}",
                                     module.name, *result.measured_error, goal.error),
                         "this is a fault in qlathe; 'qlathe verify' names the pass");
    }
  } catch (const TooLarge& error) {
    result.cost = counted(circuit.module);
    notes.push_back(circuit.module.name + skipped_note(circuit.module, error));
  }
  return result;
}

const std::string* SimulatingHost::skipped(std::uint64_t key) const {
  const auto found = skipped_.find(key);
  return found == skipped_.end() ? nullptr : &found->second;
}

std::vector<std::string> SimulatingHost::notes() const {
  std::vector<std::string> notes = sampling_notes({sampled_.begin(), sampled_.end()});
  if (drawn_from_law_ > 0) {
    notes.push_back(fmt::format(
        "{} readouts differ from others only in angles: what they read out was simulated, and "
        "the estimator's result drawn from its law, which was checked on {} run in full",
        drawn_from_law_, run_in_full_));
  }
  notes.insert(notes.end(), notes_.begin(), notes_.end());
  return notes;
}

bool SimulatingHost::has_promises(const ir::Estimate& readout, std::size_t shape) {
  const auto [known, fresh] = has_promises_.try_emplace(shape);
  if (fresh) {
    known->second = std::ranges::any_of(ir::post_order(readout.operand), [](const auto& part) {
      return !ir::promises_of(*part).empty();
    });
  }
  return known->second;
}

frontend::Reading SimulatingHost::draw_repeat(const ir::Estimate& readout, std::size_t shape,
                                              std::uint64_t seed) {
  if (!repeats_.contains(shape)) {
    if (repeats_.size() == kMostShapesKept) repeats_.clear();
    repeats_.try_emplace(shape, module_for(readout), settings_, proofs_);
  }
  RepeatedReadout& repeated = repeats_.at(shape);
  if (const std::optional<frontend::Reading> reading = repeated.draw(readout, seed)) {
    ++drawn_from_law_;
    return *reading;
  }
  ++run_in_full_;
  runtime::BottomUp simulation(lower_repeat(module_for(readout), settings_), &proofs_,
                               state_memory(settings_));
  const std::vector<ir::Value> results = simulation.sample(seed);
  note_sampled(simulation);
  if (!repeated.check(readout, simulation, results)) {
    notes_.insert("a repeated readout did not follow its law, so the rest were run in full");
  }
  return with_reference(readout, runtime::reported_value(results));
}

std::uint64_t SimulatingHost::seed_for(std::uint64_t key) const {
  return key ^ (settings_.seed * 0x9e3779b97f4a7c15);
}

std::vector<ir::Complex> SimulatingHost::accepted_state(const ir::Module& module) {
  const std::size_t qubits = module[*module.entry].qubits(ir::Role::Operand).size();
  std::vector<ir::Complex> amplitudes(power_of_two(qubits));
  if (settings_.flat) {
    const runtime::FinalState state = runtime::final_state(
        module, {{0, 1}}, settings_.seed, {.memory_limit = state_memory(settings_)});
    for (std::size_t i = 0; i < amplitudes.size(); ++i) amplitudes[i] = state.amplitude(i);
    return amplitudes;
  }
  runtime::BottomUp simulation(module, &proofs_, state_memory(settings_));
  const auto columns = simulation.block(std::array<std::uint64_t, 1>{0}, qubits);
  const std::map<std::string, double> figures = ir::figures_of(module);
  if (!(figures.at("alpha") * simulation.catalyst_error() <= figures.at("error"))) {
    throw CheckFailure("the phase gradient is further off than the budget allows",
                       "this is a fault in qlathe; please report it with your input");
  }
  for (const auto& [row, value] : columns.front()) amplitudes[row] = value;
  note_sampled(simulation);
  return amplitudes;
}

void SimulatingHost::note_sampled(const runtime::BottomUp& simulation) {
  for (const std::string& name : simulation.sampled_functions()) sampled_.insert(name);
}

CircuitCost SimulatingHost::counted(const ir::Module& module) const {
  return count({.circuits = {{module}}}, settings_, false).circuits.front();
}

std::string SimulatingHost::skipped_note(const ir::Module& module, const TooLarge& error) const {
  const Cost cost = counted(module).cost;
  return fmt::format(
      " was not simulated: {}. Its circuit ({} qubits, {} T) was counted, and its structure "
      "verified; what its gates do was not checked",
      error.what(), cost.qubits, cost.gates.t_worst.get_str());
}

}  // namespace qlathe::driver
