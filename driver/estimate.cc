#include "driver/estimate.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

#include "backends/lowered.h"
#include "backends/surface_code/checker.h"
#include "backends/surface_code/gadgets.h"
#include "backends/surface_code/programs.h"
#include "backends/surface_code/writers.h"
#include "driver/outputs.h"
#include "driver/tuning.h"
#include "support/files.h"
#include "support/parallel.h"

namespace qlathe::driver {
namespace {

namespace surface = backends::surface_code;

surface::LogicalCounts parse_counts(const std::string& text) {
  const auto fault = [](const std::string& cause) {
    return InputError("--counts: " + cause,
                      "give qubits, and any of t, ccz and measurements, as in qubits=100,t=1e6");
  };
  surface::LogicalCounts counts;
  std::map<std::string, double*> unset{{"qubits", &counts.qubits},
                                       {"t", &counts.t},
                                       {"ccz", &counts.ccz},
                                       {"measurements", &counts.measurements}};
  std::istringstream items(text);
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    const std::size_t equals = item.find('=');
    if (equals == std::string::npos) throw fault(fmt::format("'{}' is not NAME=NUMBER", item));
    const std::string key = item.substr(0, equals);
    const auto field = unset.extract(key);
    if (!field) throw fault(fmt::format("'{}' is unknown or given twice", key));
    double& value = *field.mapped();
    const char* end = item.data() + item.size();
    const auto parsed = std::from_chars(item.data() + equals + 1, end, value);
    if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(value) || value < 0 ||
        value != std::floor(value)) {
      throw fault(fmt::format("'{}' does not give a whole number", item));
    }
  }
  if (counts.qubits == 0) throw fault("there are no qubits");
  if (counts.t_states() + counts.measurements == 0) throw fault("there are no operations");
  return counts;
}

/// Checks the request before any slow work.
EstimateReport begin_report(const EstimateRequest& request, const char* default_model) {
  if (!(request.failure > 0 && request.failure < 1)) {
    throw InputError(fmt::format("--failure cannot be {}", request.failure),
                     "give a probability above 0 and below 1, such as 0.01");
  }
  for (const auto& [flag, limit] : {std::pair("--max-physical-qubits", request.max_physical_qubits),
                                    std::pair("--max-seconds", request.max_seconds)}) {
    if (!limit || *limit > 0) continue;
    throw InputError(fmt::format("{} cannot be {}", flag, *limit), "give a number above 0");
  }
  EstimateReport report{request.model.value_or(default_model),
                        request.hardware ? surface::find_hardware(*request.hardware)
                                         : surface::hardware_presets().front()};
  if (report.model != "routed" && report.model != "qdk" && report.model != "litinski") {
    throw InputError(fmt::format("there is no model '{}'", report.model),
                     "the models are routed, qdk and litinski");
  }
  if (report.model != "routed" && !(request.schedule.empty() && request.picture.empty())) {
    throw InputError(
        fmt::format("the {} model is a formula, with no schedule or picture", report.model),
        "estimate a FILE with the default model");
  }
  if (request.no_cultivation) report.hardware.cultivation.clear();
  return report;
}

surface::Limits limits_of(const EstimateRequest& request) {
  return {request.max_physical_qubits, request.max_seconds};
}

void keep_machines(const std::vector<surface::Machine>& machines, std::size_t chosen,
                   EstimateReport& report) {
  report.machine = machines[chosen];
  for (const std::size_t i : surface::frontier(machines)) report.frontier.push_back(machines[i]);
}

void apply_formula(const EstimateRequest& request, EstimateReport& report) {
  const auto model = report.model == "qdk" ? surface::qdk_model : surface::litinski_model;
  const std::vector<surface::Machine> machines =
      model(report.counts, report.hardware, request.failure);
  if (machines.empty()) throw surface::budget_out_of_reach(report.hardware, request.failure);
  keep_machines(machines, surface::choose_machine(machines, limits_of(request)), report);
}

surface::SearchOptions search_options(const EstimateRequest& request) {
  return {request.failure, !request.no_store};
}

/// The formulas take the circuits as they come.
Tuning compile_for(const Job& job, Settings settings, const EstimateRequest& request,
                   const EstimateReport& report) {
  require_a_circuit(job);
  if (report.model == "routed") {
    return tune(job, std::move(settings), report.hardware, search_options(request),
                !request.aim_given);
  }
  settings.options.counts_only = true;
  Tuning plain{std::move(settings)};
  plain.modules.resize(job.circuits.size());
  for_each_index(job.circuits.size(), [&](std::size_t i) {
    backends::require_clifford_t(plain.modules[i] = lower(job.circuits[i], plain.settings));
  });
  return plain;
}

void note_constructions(const passes::Options& asked, const passes::Options& chosen,
                        std::vector<std::string>& notes) {
  if (chosen.lookup_scratch != asked.lookup_scratch) {
    notes.push_back(fmt::format(
        "to save qubit-seconds, lookups and sums of phases are held to {} scratch qubits",
        chosen.lookup_scratch));
  }
  if (chosen.minimise_depth != asked.minimise_depth) {
    notes.emplace_back("to save qubit-seconds, constructions are chosen by T depth");
  }
}

bool has_while_loop(const ir::Module& module) {
  return std::ranges::any_of(ir::callees_first(module), [&](ir::FunctionId id) {
    return std::ranges::count(module[id].body()->ops, ir::OpCode::While, &ir::Op::code) > 0;
  });
}

/// Adds the counts of the report's modules to it. Returns how often each runs.
std::vector<surface::CircuitRuns> add_up_circuits(const Job& job, EstimateReport& report) {
  std::vector<surface::LogicalCounts> counts(report.modules.size());
  for_each_index(counts.size(),
                 [&](std::size_t i) { counts[i] = surface::logical_counts(report.modules[i]); });
  std::vector<surface::CircuitRuns> circuits;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const ir::Module& module = report.modules[i];
    circuits.push_back({&module, runs_of(job.circuits[i], module)});
    const auto runs = static_cast<double>(circuits.back().repetitions);
    surface::LogicalCounts& total = report.counts;
    total = {std::max(total.qubits, counts[i].qubits), total.t + runs * counts[i].t,
             total.ccz + runs * counts[i].ccz, total.measurements + runs * counts[i].measurements};
    if (has_while_loop(module)) {
      report.notes.push_back(
          fmt::format("'{}' has a while loop, which is taken to run once", module.name));
    }
  }
  return circuits;
}

}  // namespace

EstimateReport estimate(const Job& job, const Settings& settings, const EstimateRequest& request) {
  const ReadLog hardware_file;
  EstimateReport report = begin_report(request, "routed");
  OutputFiles files(job.files_read);
  files.protect(hardware_file.files());
  std::ostream* const schedule = request.schedule.empty() ? nullptr : &files.add(request.schedule);
  std::ostream* const picture = request.picture.empty() ? nullptr : &files.add(request.picture);

  report.notes = job.notes;
  Tuning tuning = compile_for(job, settings, request, report);
  note_constructions(settings.options, tuning.settings.options, report.notes);
  report.modules = std::move(tuning.modules);
  const std::vector<surface::CircuitRuns> circuits = add_up_circuits(job, report);
  if (report.model != "routed") {
    apply_formula(request, report);
    return report;
  }

  surface::LayoutSearch search =
      surface::search_layouts(surface::lattice_programs(circuits, tuning.style), report.hardware,
                              search_options(request), limits_of(request));
  surface::check_layout(search.layout);
  keep_machines(search.machines, search.chosen, report);
  if (schedule) surface::write_schedule(search.layout, report.machine, *schedule);
  if (picture) surface::write_picture(search.layout, report.machine, *picture);
  files.commit();
  report.layout = std::move(search.layout);
  return report;
}

void check_request(const EstimateRequest& request) { begin_report(request, "routed"); }

Settings settings_for_hardware(const Job& job, const Settings& settings,
                               const EstimateRequest& request) {
  Settings whole = settings;
  whole.after.reset();
  Settings tuned = compile_for(job, whole, request, begin_report(request, "routed")).settings;
  tuned.after = settings.after;
  tuned.options.counts_only = settings.options.counts_only;
  return tuned;
}

EstimateReport estimate_counts(const EstimateRequest& request) {
  EstimateReport report = begin_report(request, "qdk");
  if (report.model == "routed") {
    throw InputError("bare counts have no gates to route",
                     "give a FILE, or use --model qdk or --model litinski");
  }
  report.counts = parse_counts(request.counts.value_or(""));
  apply_formula(request, report);
  return report;
}

}  // namespace qlathe::driver
