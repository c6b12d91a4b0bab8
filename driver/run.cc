#include "driver/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "driver/simulating_host.h"
#include "ir/figures.h"

namespace qlathe::driver {

RunReport run_program(const Source& program, const Settings& settings, const RunOptions& options) {
  SimulatingHost host(settings, options);
  const frontend::Evaluation evaluation = host.run(program);
  RunReport report{.notes = notes_of(evaluation), .files_read = evaluation.files_read};
  if (!options.checkpoint.empty()) report.files_read.push_back(options.checkpoint);
  for (const frontend::Output& output : evaluation.outputs) {
    OutputResult& shown = report.outputs.emplace_back(OutputResult{output.name});
    if (!output.rivals.empty()) {
      shown.rivals = output.rivals;
      shown.cost =
          count(merge_repeats(job_of({evaluation.requests, {output}}, settings)), settings, false)
              .total()
              .cost;
    } else if (settings.classical) {
      report.notes.push_back(output.name + " has no classical rival");
    }
    if (const auto* text = std::get_if<std::string>(&output.result)) {
      shown.result = *text;
    } else if (const auto* quantity = std::get_if<frontend::Quantity>(&output.result)) {
      auto& result = shown.result.emplace<frontend::Quantity>(*quantity);
      for (const std::size_t request : output.requests) {
        const std::string* why = host.skipped(evaluation.requests[request].key);
        if (!why) continue;
        std::ranges::fill(result.value, kUnknown);
        report.notes.push_back(output.name + *why);
        break;
      }
    } else {
      const frontend::Request& request = evaluation.requests[output.requests.front()];
      Circuit circuit{{}, request.place};
      circuit.module.name = output.name;
      circuit.module.goal = request.goal;
      shown.result = host.export_result(circuit, report.notes);
    }
  }
  std::ranges::move(host.notes(), std::back_inserter(report.notes));
  return report;
}

ir::Module with_gates(ir::Module module, const Settings& settings) {
  if (!ir::goal_operand(module.goal) || (module.entry && !settings.after)) return module;
  return lower(std::move(module), settings);
}

bool is_algorithm(const ir::Module& module) { return ir::figures_of(module).contains("within"); }

RunReport run_algorithm(const ir::Module& module, const Settings& settings) {
  SimulatingHost host(settings);
  std::map<std::string, double> figures = ir::figures_of(module);
  const std::vector<ir::Complex> values = host.draw(module, settings.seed);
  const frontend::Quantity quantity{
      .shape = std::vector(values.size() > 1 ? 1 : 0, values.size()),
      .value = values,
      .reference = std::vector<ir::Complex>(values.size(), kUnknown),
      .real = module[*module.entry].results.size() == values.size(),
      .within = std::sqrt(values.size()) * figures.try_emplace("within", kUnknown).first->second,
      .confidence = figures.try_emplace("confidence", kUnknown).first->second};
  return {{{module.name, quantity}}, host.notes()};
}

std::vector<std::string> sampling_notes(const std::vector<std::string>& sampled_functions) {
  constexpr std::size_t kNamesShown = 4;
  if (sampled_functions.empty()) return {};
  const std::size_t shown = std::min(sampled_functions.size(), kNamesShown);
  const std::size_t others = sampled_functions.size() - shown;
  return {fmt::format("tested on random inputs, for having too many to try: {}{}",
                      fmt::join(std::span(sampled_functions).first(shown), ", "),
                      others > 0 ? fmt::format(" and {} more", others) : "")};
}

}  // namespace qlathe::driver
