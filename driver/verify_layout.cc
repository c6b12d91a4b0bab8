#include "driver/verify_layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "backends/surface_code/replay.h"
#include "driver/estimate.h"
#include "runtime/equivalence/equivalence.h"

namespace qlathe::driver {
namespace {

namespace surface = backends::surface_code;

/// A circuit that cannot be replayed gets a note in place of a check.
void check_replay(const surface::RoutedCircuit& circuit, std::span<const ir::Module> sources,
                  std::uint64_t seed, VerifyReport& report) {
  constexpr std::size_t kMostTouches = 5000;
  std::string obstacle = "it or its job is too long, or it has a while loop";
  if (circuit.program.logic && circuit.program.size() <= kMostTouches) {
    const ir::Module& source = *std::ranges::find(sources, circuit.program.name, &ir::Module::name);
    const runtime::Equivalence found = runtime::check_equivalence(
        source, surface::replay(circuit, source), {.error = 1e-6, .seed = seed, .seconds = 2});
    if (found.verdict != runtime::Verdict::Undecided) {
      Check& check = report.checks.emplace_back(Check{source.name, "replay"});
      if (found.passed()) return;
      check.verdict = Verdict::Failed;
      check.cause = fmt::format("its merges differ from its gates by {:.3g}", found.error);
      return;
    }
    obstacle = found.detail;
  }
  report.notes.push_back(
      fmt::format("the merges of '{}' were not replayed: {}", circuit.program.name, obstacle));
}

}  // namespace

void verify_layout(const Job& job, const Settings& settings, const EstimateRequest& request,
                   VerifyReport& report) {
  Check& check = report.checks.emplace_back(
      Check{job.circuits.size() == 1 ? job.circuits[0].module.name : "all circuits", "layout"});
  EstimateReport laid_out;
  try {
    laid_out = estimate(job, settings, request);
  } catch (const CheckFailure& failure) {
    check.verdict = Verdict::Failed;
    check.cause = failure.what();
  }
  if (!laid_out.layout) return;
  for (const surface::RoutedCircuit& circuit : laid_out.layout->circuits) {
    check_replay(circuit, laid_out.modules, settings.seed, report);
  }
}

}  // namespace qlathe::driver
