#include "runtime/flat/simulate.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "ir/outputs.h"
#include "runtime/flat/rewrite.h"
#include "runtime/flat/walker.h"
#include "runtime/sparse/basis_batch.h"
#include "support/error.h"

namespace qlathe::runtime {
namespace {

using namespace flat;

/// A node of a Superposition, with its integer's first limb.
constexpr std::size_t kBytesPerListedTerm = 112;
constexpr std::size_t kWideTableau = 4096;
/// For each wire: room for about a thousand basis states.
constexpr std::size_t kSparseTrialBytes = 256;

Terms input_terms(const ir::Function& entry, std::size_t wires, std::size_t label_wires,
                  const Superposition& input) {
  ir::Qubits operands = entry.qubits(ir::Role::Operand);
  for (std::size_t wire = wires - label_wires; wire < wires; ++wire)
    operands.push_back(ir::Qubit(wire));
  const auto is_held = [](const auto& term) { return term.second != 0.0; };
  Terms terms{{wires, static_cast<std::size_t>(std::ranges::count_if(input, is_held))}};
  if (terms.states.size() == 0) throw InputError("the input state is 0", "give it an amplitude");
  for (const auto& term : input) {
    if (!is_held(term)) continue;
    const mpz_srcptr state = term.first.get_mpz_t();
    if (mpz_sgn(state) < 0 || mpz_scan1(state, operands.size()) != ~mp_bitcnt_t{0}) {
      throw InputError(
          fmt::format("the input state {} does not fit the circuit's {} operand qubits",
                      term.first.get_str(), operands.size()),
          "number the operand qubits from 0");
    }
    for (std::size_t bit = mpz_scan1(state, 0); bit < operands.size();
         bit = mpz_scan1(state, bit + 1)) {
      sparse::flip_bit(terms.states[terms.amplitudes.size()].data(), ir::index(operands[bit]));
    }
    terms.amplitudes.push_back(term.second);
  }
  return terms;
}

/// The entry's results, with each coin that is left drawn.
std::vector<ir::Value> draw_results(const ir::Function& entry, std::span<const ir::Value> variables,
                                    Random& random) {
  std::vector<ir::Value> values(variables.begin(), variables.end());
  std::vector<ir::Value> results;
  results.reserve(entry.results.size());
  for (const ir::Variable result : entry.results) {
    ir::Value& value = values[ir::index(result)];
    if (is_undrawn(entry, result, value)) value.word = random() >> 63;
    results.push_back(value);
  }
  return results;
}

enum class Wanted : std::uint8_t { Shots, Amplitudes };

/// Calls `job(walker, random)` with every shortcut taken and, if the promise of an And or Unand
/// then seems broken, once more without those that rest on promises.
template <class Job>
auto with_walker(const ir::Module& source, const Superposition& input, std::uint64_t seed,
                 const FlatOptions& options, Wanted wanted, const Job& job) {
  if (!source.entry) throw InputError("this module has no entry function", "mark one as the entry");
  const std::size_t wires = std::max<std::size_t>(
      1, ir::total_qubits(source)[ir::index(*source.entry)] + options.label_wires);
  const auto attempt = [&](Simulator simulator, std::size_t memory_limit, bool trusts_promises) {
    ir::Module module = source;
    if (trusts_promises && simulator != Simulator::Stabilizer) collapse_erasures(module, true);
    if (wanted == Wanted::Shots) defer_measurements(module);
    const std::vector<Outline> outlines = outline_functions(module);
    const EngineSetup setup{wires, memory_limit, simulator == Simulator::Automatic,
                            options.precision};
    const auto start = [&] {
      if (simulator == Simulator::Stabilizer) return make_stabilizer_engine(setup);
      Terms terms = input_terms(module[*module.entry], wires, options.label_wires, input);
      return simulator == Simulator::Dense ? make_dense_engine(setup, terms)
                                           : make_sparse_engine(setup, std::move(terms));
    };
    Random random(seed);
    Walker walker(module, outlines, {options, wires, start, !trusts_promises}, random);
    return job(walker, random);
  };

  const bool suits_tableau =
      wanted == Wanted::Shots && outline_functions(source)[ir::index(*source.entry)].is_clifford;
  if (options.simulator == Simulator::Stabilizer && !suits_tableau) {
    throw InputError("the stabilizer simulator takes only Clifford gates, and gives no amplitudes",
                     "let qlathe choose the simulator");
  }
  if (options.simulator == Simulator::Automatic && suits_tableau) {
    // A tableau is quadratic in the width, and a wide circuit may hold only a few basis states.
    try {
      const std::size_t trial_limit = std::min(options.memory_limit, kSparseTrialBytes * wires);
      if (wires > kWideTableau) return attempt(Simulator::Sparse, trial_limit, false);
    } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the tableau takes over.
    }
    return attempt(Simulator::Stabilizer, options.memory_limit, true);
  }
  try {
    return attempt(options.simulator, options.memory_limit, true);
  } catch (const DirtyWire&) {
    return attempt(options.simulator, options.memory_limit, false);
  }
}

}  // namespace

std::size_t default_memory_limit() {
  static const std::size_t limit = [] {
    std::size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (std::size_t of_group = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> of_group) {
      bytes = std::min(bytes, of_group);
    }
    return bytes / 4 * 3;
  }();
  return limit;
}

ShotCounts sample_shots(const ir::Module& module, std::uint64_t shots, std::uint64_t seed,
                        const FlatOptions& options) {
  if (shots == 0) return {};
  const std::vector<ir::Output> outputs = ir::outputs_of(module);
  const auto job = [&](Walker& walker, Random& random) {
    const ir::Function& entry = module[*module.entry];
    ShotCounts counts;
    const auto report = [&](std::span<const ir::Value> variables, std::uint64_t count) {
      const bool has_coins = std::ranges::any_of(entry.results, [&](ir::Variable result) {
        return is_undrawn(entry, result, variables[ir::index(result)]);
      });
      for (const std::uint64_t each = has_coins ? 1 : count; count > 0; count -= each) {
        std::vector<ir::Value> results = draw_results(entry, variables, random);
        ShotCounts::Outcome& outcome = counts.outcomes[ir::format_shot(outputs, results)];
        outcome.count += each;
        if (options.keeps_results) outcome.results = std::move(results);
        const std::size_t bytes =
            counts.outcomes.size() * (kBytesPerListedTerm + entry.results.size() +
                                      sizeof(ir::Value) * outcome.results.size());
        if (bytes > options.memory_limit) {
          throw TooLarge(fmt::format("the counts of {} distinct outcomes pass the memory limit",
                                     counts.outcomes.size()),
                         "take fewer shots, or raise the memory limit");
        }
      }
    };
    counts.dropped_weight = walker.sample(shots, report);
    return counts;
  };
  return with_walker(module, {{0, 1}}, seed, options, Wanted::Shots, job);
}

FinalState final_state(const ir::Module& module, const Superposition& input, std::uint64_t seed,
                       const FlatOptions& options) {
  const auto job = [&](Walker& walker, Random& random) {
    FinalState state;
    const auto report = [&](std::span<const ir::Value> variables, std::uint64_t /*shots*/) {
      state.results = draw_results(module[*module.entry], variables, random);
    };
    const Terms terms = walker.run_once(report)->terms(kBytesPerListedTerm);
    state.dropped_weight = terms.dropped_weight;
    for (std::size_t i = 0; i < terms.amplitudes.size(); ++i) {
      BasisState basis_state;
      mpz_import(basis_state.get_mpz_t(), terms.states.width, -1, sizeof(std::uint64_t), 0, 0,
                 terms.states[i].data());
      state.amplitudes.emplace_hint(state.amplitudes.end(), std::move(basis_state),
                                    terms.amplitudes[i]);
    }
    return state;
  };
  return with_walker(module, input, seed, options, Wanted::Amplitudes, job);
}

}  // namespace qlathe::runtime
