#include "driver/simulation_guard.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/encoding.h"
#include "runtime/bottom_up/rehearsal.h"
#include "runtime/bottom_up/simulation.h"
#include "runtime/flat/simulate.h"
#include "support/error.h"

namespace qlathe::driver {
namespace {

constexpr std::uint64_t kMostSimulatedPhases = 2'000'000;
/// A shorter sequence is solved for, and reaches the simulator's limits, within seconds.
constexpr std::uint64_t kLeastRehearsedPhases = 20'000;

void refuse_if_too_large(const ir::Module& planned, const Settings& settings) {
  const ir::EncodingRef root = ir::goal_operand(planned.goal);
  std::uint64_t phases = 0;
  bool wide = false;
  for (const ir::EncodingRef& part : ir::post_order(root)) {
    const std::uint64_t degree = planned.plan->of(part).degree;
    phases = std::max(phases, degree);
    wide |= degree > 0 && part->system_qubits() > index_bits(runtime::bottom_up::kMaxSubspace);
  }
  if (phases > kMostSimulatedPhases) {
    throw TooLarge(fmt::format("a transform has {} phases, and at most {} are simulated", phases,
                               kMostSimulatedPhases));
  }
  // An eigenvalue's start is tried for until it works, which with other phases it never might.
  const bool retries = std::holds_alternative<ir::Eigenvalue>(root->form);
  if (phases > kLeastRehearsedPhases && wide && !retries && !settings.flat) {
    Settings brief{.options = settings.options, .after = settings.after};
    brief.options.counts_only = true;
    brief.options.max_depth.reset();
    runtime::rehearse(lower(planned, brief), state_memory(settings));
  }
}

}  // namespace

std::size_t state_memory(const Settings& settings) {
  return settings.max_memory.value_or(settings.flat ? runtime::default_memory_limit()
                                                    : runtime::kBottomUpMemory);
}

PassObserver refuse_early(const Settings& settings) {
  return [&settings](std::string_view pass, const ir::Module& module) {
    if (pass == "estimation" && settings.after != pass && module.plan) {
      refuse_if_too_large(module, settings);
    }
  };
}

}  // namespace qlathe::driver
