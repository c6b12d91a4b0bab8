#include "driver/tuning.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <map>
#include <numeric>

#include "backends/lowered.h"
#include "backends/surface_code/gadgets.h"
#include "ir/figures.h"
#include "support/parallel.h"

namespace qlathe::driver {
namespace {

namespace surface = backends::surface_code;

/// The gates of all the trials' functions may add up to this many.
constexpr std::size_t kMostTrialGates = 12'000'000;
/// A lookup routes as many CNOTs whatever its scratch, and on a vast floor they outweigh its T
/// gates. There each trial would take minutes, so the search starts from less scratch.
constexpr std::uint64_t kVastQubits = 8192;
constexpr std::uint64_t kVastScratch = 1024;
/// A sample cannot tell a smaller gain from none.
constexpr double kLeastGain = 0.01;

std::size_t written_gates(const ir::Module& module) {
  std::size_t gates = 0;
  for (const ir::FunctionId id : ir::callees_first(module)) gates += module[id].body()->ops.size();
  return gates;
}

bool has_choices(const ir::Module& source) {
  if (ir::goal_operand(source.goal)) return !source.entry;
  return std::ranges::any_of(ir::callees_first(source), [&](ir::FunctionId id) {
    const ir::Body* body = source[id].body();
    return body && std::ranges::count(body->ops, ir::OpCode::Phase, &ir::Op::code) > 0;
  });
}

/// Lowers those of these circuits that are not yet lowered.
void lower_missing(const Job& job, std::span<const std::size_t> circuits, Tuning& tuning,
                   const PassObserver& observe = {}) {
  tuning.modules.resize(job.circuits.size());
  for_each_index(circuits.size(), [&](std::size_t i) {
    ir::Module& module = tuning.modules[circuits[i]];
    if (!module.entry) module = lower(job.circuits[circuits[i]], tuning.settings, observe);
    backends::require_clifford_t(module);
  });
}

/// The same, but gives up as soon as the lookups of one have made it vast.
bool lower_unless_vast(const Job& job, std::span<const std::size_t> circuits, Tuning& tuning) {
  struct Vast : std::exception {};
  try {
    lower_missing(job, circuits, tuning, [](std::string_view pass, const ir::Module& module) {
      if (pass == "memory" && module.plan &&
          ir::total_qubits(module)[index(*module.entry)] > kVastQubits) {
        throw Vast();
      }
    });
  } catch (const Vast&) {
    return false;
  }
  return true;
}

/// The circuits among which the dearest is sought, and how many runs of the job each stands for.
/// Of a long list, they are drawn at even intervals.
std::map<std::size_t, double> candidates_of(const Job& job) {
  constexpr std::size_t kDraws = 8;
  double total = 0;
  for (const Circuit& circuit : job.circuits) total += static_cast<double>(circuit.instances());
  const double interval = job.circuits.size() <= 2 * kDraws ? 1 : total / kDraws;
  std::map<std::size_t, double> drawn;
  double passed = 0.5;
  for (std::size_t i = 0; i < job.circuits.size(); ++i) {
    passed += static_cast<double>(job.circuits[i].instances()) / interval;
    if (passed >= 1) drawn[i] = std::floor(passed) * interval;
    passed -= std::floor(passed);
  }
  return drawn;
}

class Tuner {
 public:
  /// `share` is the circuit's part of the whole job.
  Tuner(const Circuit& circuit, const surface::Hardware& hardware, surface::SearchOptions options,
        double share)
      : circuit_(circuit), hardware_(hardware), options_(options) {
    options_.failure *= share;
  }

  /// Its one module is the circuit's.
  Tuning run(Tuning start, bool constructions) {
    best_ = std::move(start);
    const ir::Module& module = best_.modules[0];
    // On a vast floor both the products of folded CNOTs and their routes grow with its size.
    const std::size_t vastness = 1 + ir::total_qubits(module)[index(*module.entry)] / kVastQubits;
    trials_left_ = kMostTrialGates / (vastness * vastness * (written_gates(module) + 1));
    // The circuit as it stands must be sampled too, which one trial does not repay.
    if (trials_left_ < 2) return std::move(best_);
    least_ = cost(best_);
    if (constructions && has_choices(circuit_.module)) {
      // Depth first would let a large lookup take very many qubits.
      const bool has_lookups = ir::goal_operand(circuit_.module.goal) != nullptr;
      if (has_lookups) try_less_scratch();
      Settings other = best_.settings;
      other.options.minimise_depth = true;
      try_settings(other);
      if (!has_lookups) try_less_scratch();
    }
    try_style({surface::Cnots::FoldedInCalls});
    try_style({surface::Cnots::Eager});
    for (const std::uint32_t spares : {2, 4, 8, 16}) {
      try_style({best_.style.cnots, spares});
      if (spares > 2 && best_.style.spares != spares) break;
    }
    return std::move(best_);
  }

 private:
  surface::Forecast cost(const Tuning& tuning) const {
    const ir::Module& module = tuning.modules[0];
    const std::uint64_t runs = ir::repetitions_of(module) * circuit_.instances();
    try {
      return surface::forecast_volume(surface::lattice_program(module, runs, tuning.style),
                                      hardware_, options_, least_.design);
    } catch (const InputError&) {
      // Another way may work. If none does, the layout of the first will say why.
      return {HUGE_VAL};
    }
  }

  double consider(Tuning tuning) {
    const surface::Forecast found = cost(tuning);
    if (found.qubit_seconds * (1 + kLeastGain) < least_.qubit_seconds) {
      least_ = found;
      best_ = std::move(tuning);
    }
    return found.qubit_seconds;
  }

  double try_settings(const Settings& settings) {
    if (trials_left_ == 0) return HUGE_VAL;
    --trials_left_;
    try {
      return consider({settings, best_.style, {lower(circuit_, settings)}});
    } catch (const InputError&) {
      return HUGE_VAL;
    }
  }

  void try_style(surface::Style style) {
    if (trials_left_ == 0) return;
    --trials_left_;
    consider({best_.settings, style, best_.modules});
  }

  /// Halves the scratch until that costs clearly more.
  void try_less_scratch() {
    constexpr double kClearLoss = 1.1;
    constexpr std::uint64_t kLeastScratch = 8;
    Settings settings = best_.settings;
    const ir::Module& module = best_.modules[0];
    for (std::uint64_t scratch = ir::total_qubits(module)[index(*module.entry)] / 2;
         scratch >= kLeastScratch; scratch /= 2) {
      settings.options.lookup_scratch = settings.options.summed_bits = scratch;
      if (try_settings(settings) > kClearLoss * least_.qubit_seconds) return;
    }
  }

  const Circuit& circuit_;
  const surface::Hardware& hardware_;
  surface::SearchOptions options_;
  Tuning best_;
  surface::Forecast least_;
  std::size_t trials_left_ = 0;
};

}  // namespace

Tuning tune(const Job& job, Settings settings, const surface::Hardware& hardware,
            surface::SearchOptions options, bool constructions) {
  settings.options.counts_only = true;
  Tuning first{std::move(settings)};
  const std::map<std::size_t, double> candidates = candidates_of(job);
  std::vector<std::size_t> circuits;
  circuits.reserve(job.circuits.size());
  for (const auto& [circuit, instances] : candidates) circuits.push_back(circuit);
  if (constructions && first.settings.options.lookup_scratch > kVastScratch &&
      !lower_unless_vast(job, circuits, first)) {
    first.settings.options.lookup_scratch = kVastScratch;
    first.modules.clear();
  }
  lower_missing(job, circuits, first);
  std::size_t dearest = 0;
  double most = 0;
  double total = 0;
  for (const auto& [circuit, instances] : candidates) {
    const ir::Module& module = first.modules[circuit];
    const surface::LogicalCounts counts = surface::logical_counts(module);
    const double volume = (counts.qubits + 1) * (counts.t_states() + 1) *
                          static_cast<double>(ir::repetitions_of(module));
    total += instances * volume;
    const double own = volume * static_cast<double>(job.circuits[circuit].instances());
    if (own <= most) continue;
    most = own;
    dearest = circuit;
  }
  Tuning best = Tuner(job.circuits[dearest], hardware, options, std::min(most / total, 1.0))
                    .run({first.settings, first.style, {first.modules[dearest]}}, constructions);
  const auto aims = [](const Tuning& tuning) {
    return std::pair(tuning.settings.options.lookup_scratch,
                     tuning.settings.options.minimise_depth);
  };
  if (aims(best) != aims(first)) std::ranges::fill(first.modules, ir::Module{});
  first.modules[dearest] = std::move(best.modules[0]);
  best.modules = std::move(first.modules);
  circuits.resize(job.circuits.size());
  std::iota(circuits.begin(), circuits.end(), 0);
  lower_missing(job, circuits, best);
  return best;
}

}  // namespace qlathe::driver
