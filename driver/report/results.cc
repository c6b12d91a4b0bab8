#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "driver/report/sections.h"
#include "driver/run_circuit.h"
#include "support/interrupt.h"

namespace qlathe::driver::report {
namespace {

constexpr std::size_t kMostOutputs = 200;
constexpr std::size_t kEntriesInAll = 3'000;
constexpr std::size_t kMostEntries = 256;
constexpr std::size_t kStringBytes = 300'000;
constexpr std::size_t kMostOutcomes = 32;
constexpr std::size_t kMostLosses = 8;
constexpr std::size_t kMostLossPoints = 400;
/// A circuit file is run gate by gate, and a page is not worth hours of that.
constexpr double kMostGatesRun = 1e9;

/// Cuts an array down to a list of its first entries. Returns what the page needs of the whole.
Json shorten(frontend::Quantity& quantity, std::size_t most) {
  double squares = 0;
  for (std::size_t i = 0; i < quantity.value.size(); ++i) {
    if (quantity.value[i] == quantity.reference[i]) continue;  // Both may be infinite.
    squares += std::norm(quantity.value[i] - quantity.reference[i]);
  }
  Json whole{{"shape", quantity.shape}, {"distance", std::sqrt(squares)}};
  if (quantity.shape.empty()) return whole;
  quantity.shape = {std::min(quantity.value.size(), most)};
  quantity.value.resize(quantity.shape.front());
  quantity.reference.resize(quantity.shape.front());
  return whole;
}

/// The page's data is parsed again, by a reader that refuses an infinity.
void spell_infinities(Json& json) {
  if (json.is_structured()) {
    for (Json& item : json) spell_infinities(item);
  } else if (json == real_json(HUGE_VAL) || json == real_json(-HUGE_VAL)) {
    json = json == real_json(HUGE_VAL) ? "inf" : "-inf";
  }
}

Json outputs_json(RunReport run) {
  const std::size_t shown = std::min(run.outputs.size(), kMostOutputs);
  Json json{{"notes", first_notes(run.notes)}, {"left_out", run.outputs.size() - shown}};
  run.outputs.resize(shown);
  json["outputs"] = Json::array();
  std::size_t bytes_left = kStringBytes;
  for (OutputResult& output : run.outputs) {
    Json entry{{"name", output.name}};
    if (auto* text = std::get_if<std::string>(&output.result)) {
      entry["cut"] = text->size() > bytes_left;
      entry["text"] = text->substr(0, bytes_left);
      bytes_left -= std::min(bytes_left, text->size());
    } else {
      if (auto* quantity = std::get_if<frontend::Quantity>(&output.result)) {
        entry.update(shorten(*quantity, std::min(kMostEntries, kEntriesInAll / shown)));
      }
      entry.update(to_json(RunReport{{output}})["outputs"][output.name]);
      spell_infinities(entry);
    }
    json["outputs"].push_back(std::move(entry));
  }
  return json;
}

Json program_results(const Source& source, const Settings& settings, const ReportRequest& request) {
  std::map<std::string, std::vector<std::pair<std::uint64_t, double>>> losses;
  const auto follow = [&](const frontend::Progress& progress) {
    if (request.progress) request.progress(progress);
    if (progress.done == 0) losses.erase(progress.name);
    if (!progress.loss || (losses.size() == kMostLosses && !losses.contains(progress.name))) return;
    losses[progress.name].emplace_back(progress.done, *progress.loss);
  };
  Json json = outputs_json(run_program(source, settings, {.progress = follow}));
  for (const auto& [name, points] : losses) {
    Json& curve = json["losses"].emplace_back(Json{{"name", name}});
    const std::size_t kept = std::min(points.size(), kMostLossPoints);
    for (std::size_t i = 0; i < kept; ++i) {
      curve["points"].push_back(points[kept == 1 ? 0 : i * (points.size() - 1) / (kept - 1)]);
    }
  }
  return json;
}

Json circuit_results(ir::Module module, const Settings& settings) {
  module = with_gates(std::move(module), settings);
  if (is_algorithm(module)) {
    return outputs_json(run_algorithm(module, settings));
  }
  const ir::GateCounts counts = ir::count_gates(module).gates;
  ir::BigCount gates = counts.t_worst + counts.clifford + counts.measurements;
  for (const auto& [name, pending] : counts.pending) gates += pending;
  if (gates > kMostGatesRun) {
    throw TooLarge(fmt::format("its {:.3g} gates are too many to apply in turn", gates.get_d()),
                   "'qlathe run' sets no such limit");
  }
  const SimulationRequest simulation;
  const CircuitRun run = run_circuit(std::move(module), settings, simulation);
  std::vector<std::pair<std::string, std::uint64_t>> outcomes;
  outcomes.reserve(run.counts.outcomes.size());
  for (const auto& [shot, outcome] : run.counts.outcomes)
    outcomes.emplace_back(shot, outcome.count);
  std::ranges::stable_sort(outcomes, std::greater(), [](const auto& pair) { return pair.second; });
  Json json{
      {"shots", simulation.shots}, {"notes", first_notes(run.notes)}, {"counts", Json::array()}};
  for (const auto& [shot, count] : outcomes) json["counts"].push_back(Json::array({shot, count}));
  const std::size_t left_out = keep_first(json["counts"], kMostOutcomes);
  json["left_out"] = left_out;
  return json;
}

}  // namespace

Json results_section(const Source& source, const Job& job, const Settings& settings,
                     const ReportRequest& request) {
  const auto start = std::chrono::steady_clock::now();
  const InterruptWatch timer([&] {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    return taken.count() > request.run_seconds;
  });
  try {
    return source.language == Language::Qla
               ? program_results(source, settings, request)
               : circuit_results(job.circuits.front().module, settings);
  } catch (const TooLarge& error) {
    return absent(error);
  } catch (const Interrupted&) {
    if (!timer.has_fired()) throw;
    return absent(TooLarge(fmt::format("it takes more than {:g} s", request.run_seconds),
                           "raise --run-seconds, or use 'qlathe run'"));
  }
}

}  // namespace qlathe::driver::report
