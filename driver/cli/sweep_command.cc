#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "driver/cli/commands.h"
#include "driver/cli/table.h"
#include "driver/outputs.h"
#include "driver/sweep/journal.h"
#include "driver/sweep/results.h"
#include "frontend/data/dataset.h"
#include "frontend/qla/program.h"

namespace qlathe::driver::cli {
namespace {

sweep::Study study_of(const Arguments& arguments) {
  Source source = arguments.source(arguments.file);
  std::map<std::string, bool> parameters;
  if (source.language == Language::Qla) {
    parameters = frontend::parameters_of(source.text, source.path);
  }
  sweep::Study study{std::move(source), arguments.settings, std::nullopt,
                     sweep::Grid(arguments.sweep.axes, parameters)};
  bool laid_out = arguments.sweep.estimate;
  for (const sweep::Axis& axis : study.grid.axes()) {
    if (sweep::needs_layout(axis.name)) {
      if (parameters.contains(axis.name)) {
        throw InputError(
            fmt::format("--over {0} could mean the flag --{0} or the program's param", axis.name),
            "rename the param");
      }
      laid_out = true;
    }
    if (!arguments.settings.parameters.contains(axis.name)) continue;
    throw InputError(fmt::format("both --set and --over give '{}'", axis.name), "drop one of them");
  }
  if (laid_out) study.layout = arguments.estimate;
  if (!arguments.sweep.plot.empty() && !sweep::plotted_axis(study.grid)) {
    throw InputError("a plot needs an axis with at least two values, all of them positive numbers",
                     "add one, as in --over rows=8,16,32, or leave --plot out");
  }
  return study;
}

/// Changes with all that a point's figures depend on, but for the files that it reads.
std::vector<std::string> point_keys(const sweep::Study& study, const Arguments& arguments) {
  std::string shared = fmt::format("{}\n{}\n{}\n{}", QLATHE_VERSION, arguments.sweep.flags,
                                   study.layout.has_value(), study.source.text);
  for (const auto& [name, data] : study.settings.data) {
    const auto bytes = [](const auto& items) {
      return sweep::digest(
          {reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]});
    };
    shared += name + bytes(data->shape) + bytes(data->values) +
              (data->offsets ? bytes(*data->offsets) : "");
  }
  shared = sweep::digest(shared);
  for (const sweep::Axis& axis : study.grid.axes()) shared += '\n' + axis.name;
  std::vector<std::string> keys(study.grid.size());
  for (std::size_t point = 0; point < keys.size(); ++point) {
    keys[point] =
        sweep::digest(fmt::format("{}\n{}", shared, fmt::join(study.grid.values_at(point), "\n")));
  }
  return keys;
}

std::vector<sweep::Measurement> measure_all(const sweep::Study& study, const Arguments& arguments,
                                            std::optional<sweep::Journal>& journal,
                                            std::vector<std::string>& notes) {
  const std::vector<std::string> keys = point_keys(study, arguments);
  std::vector<sweep::Measurement> measurements(keys.size());
  std::vector<std::size_t> pending;
  for (std::size_t point = 0; point < keys.size(); ++point) {
    if (auto earlier = journal ? journal->find(keys[point]) : std::nullopt) {
      measurements[point] = *std::move(earlier);
    } else {
      pending.push_back(point);
    }
  }
  if (pending.size() < keys.size()) {
    notes.push_back(fmt::format("{} of the {} points were already done",
                                keys.size() - pending.size(), keys.size()));
  }
  const sweep::Recorder record = [&](std::size_t point, const sweep::Measurement& measurement) {
    // A failure may pass, as a lack of memory or a missing file does, so it is tried again.
    if (journal && measurement.failure.empty()) journal->record(keys.at(point), measurement);
    measurements.at(point) = measurement;
  };
  if (arguments.caller.workers) {
    arguments.caller.workers(pending, record);
  } else {
    sweep::measure_on_threads(study, pending, record);
  }
  return measurements;
}

/// Throws InputError if every point failed.
void note_findings(const sweep::Results& results, std::vector<std::string>& notes) {
  const std::vector<sweep::Measurement>& all = results.measurements();
  const auto has_failed = [](const sweep::Measurement& point) { return !point.failure.empty(); };
  const auto failures = std::ranges::count_if(all, has_failed);
  if (failures == std::ssize(all))
    throw InputError("every point failed; the first: " + all.front().failure);
  if (failures > 0) {
    notes.push_back(fmt::format("{} of the {} points failed; the first: {}", failures, all.size(),
                                std::ranges::find_if(all, has_failed)->failure));
  }
  for (const auto& [axis, figure, power] : results.exponents()) {
    notes.push_back(fmt::format("{} goes as {}^{:.2f}", figure, axis, power));
  }
}

}  // namespace

void sweep_command(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  const sweep::Study study = study_of(arguments);
  if (const std::optional<std::size_t> point = arguments.sweep.point) {
    out << sweep::to_line(sweep::measure(study, *point));
    return;
  }
  const std::filesystem::path& path = arguments.destination.path;
  const std::filesystem::path& plot = arguments.sweep.plot;
  std::optional<sweep::Journal> journal;
  if (std::error_code absent; !path.empty() && !std::filesystem::is_other(path, absent)) {
    journal.emplace(path.string() + ".journal");
  }
  std::vector<std::string> notes;
  const sweep::Results results(study, measure_all(study, arguments, journal, notes));
  note_findings(results, notes);

  std::set<std::filesystem::path> inputs{study.source.path};
  inputs.insert(study.grid.files_read().begin(), study.grid.files_read().end());
  for (const sweep::Measurement& point : results.measurements()) {
    for (const auto& [file, digest] : point.files) inputs.emplace(file);
  }
  OutputFiles files(std::vector(inputs.begin(), inputs.end()));
  if (path.extension() == ".json") {
    results.write_json(files.add(path));
  } else if (!path.empty()) {
    results.write_csv(files.add(path));
  }
  if (!plot.empty()) results.write_plot(files.add(plot));
  files.commit();
  if (journal) journal->remove();
  if (arguments.json) {
    results.write_json(out);
  } else if (path.empty()) {
    results.write_csv(out);
  }
  out.flush();
  print_notes(notes, err);
}

}  // namespace qlathe::driver::cli
