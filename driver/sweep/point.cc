#include "driver/sweep/point.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <new>

#include "driver/estimate.h"
#include "driver/json.h"
#include "support/files.h"

namespace qlathe::driver::sweep {
namespace {

constexpr std::array<std::string_view, 4> kLayoutAxes{"hardware", "failure", "max-physical-qubits",
                                                      "max-seconds"};

void set_axis(const std::string& name, const std::string& value, bool is_program,
              Settings& settings, EstimateRequest& layout) {
  const auto positive = [&] {
    const std::optional<double> number = number_in(value);
    if (number && *number > 0) return *number;
    throw InputError(fmt::format("{} cannot be '{}'", name, value), "give a positive number");
  };
  if (name == "hardware") {
    layout.hardware = value;
  } else if (name == "failure") {
    layout.failure = positive();
  } else if (name == "max-physical-qubits") {
    layout.max_physical_qubits = positive();
  } else if (name == "max-seconds") {
    layout.max_seconds = positive();
  } else if (name == "max-qubits") {
    settings.max_qubits = static_cast<std::uint64_t>(std::min(positive(), 1e18));
  } else if (name == "max-depth") {
    settings.options.max_depth = positive();
  } else if (name == "error" && !is_program) {
    settings.options.error = positive();
    settings.error_given = true;
  } else {
    settings.parameters[name] = value;
  }
}

void measure_into(const Study& study, std::size_t point, Measurement& result) {
  Settings settings = study.settings;
  EstimateRequest layout = study.layout.value_or(EstimateRequest());
  const std::vector<std::string> values = study.grid.values_at(point);
  for (std::size_t i = 0; i < values.size(); ++i) {
    set_axis(study.grid.axes()[i].name, values[i], study.source.language == Language::Qla, settings,
             layout);
  }
  const Job job = merge_repeats(load(study.source, settings));
  require_a_circuit(job);
  Json figures = to_json(count(job, settings, false).total());
  if (study.layout) {
    const backends::surface_code::Machine machine = estimate(job, settings, layout).machine;
    figures["physical_qubits"] = to_json(ir::BigCount(std::round(machine.physical_qubits())));
    figures["seconds"] = machine.seconds;
    figures["code_distance"] = machine.distance;
  }
  for (const std::string_view name : kFigures) {
    const auto found = figures.find(name);
    if (found == figures.end() || found->is_null()) continue;
    std::string text = dump(*found);
    text.pop_back();
    result.figures.emplace(name, std::move(text));
  }
}

}  // namespace

bool needs_layout(std::string_view axis) { return std::ranges::count(kLayoutAxes, axis) > 0; }

Measurement measure(const Study& study, std::size_t point) {
  Measurement result;
  const ReadLog log([&](const std::filesystem::path& path, std::string_view bytes) {
    result.files.emplace(path.string(), digest(bytes));
  });
  try {
    measure_into(study, point, result);
  } catch (const Error& error) {
    const std::optional<Place>& place = error.place();
    if (place && place->line > 0) result.failure = fmt::format("{}:{}: ", place->file, place->line);
    result.failure += error.what() + (error.remedy().empty() ? "" : "; " + error.remedy());
  } catch (const std::bad_alloc&) {
    result.failure = "out of memory";
  } catch (const std::exception& error) {
    result.failure = fmt::format("{}; this is a fault in qlathe", error.what());
  }
  for (const auto& path : log.files()) result.files.try_emplace(path.string());
  return result;
}

std::string to_line(const Measurement& measurement) {
  const Json json{{"figures", measurement.figures},
                  {"failure", measurement.failure},
                  {"files", measurement.files}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<Measurement> from_line(std::string_view line) {
  try {
    const Json json = Json::parse(line);
    Measurement measurement;
    json.at("figures").get_to(measurement.figures);
    json.at("failure").get_to(measurement.failure);
    json.at("files").get_to(measurement.files);
    return measurement;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

std::string file_digest(const std::filesystem::path& path) {
  std::error_code absent;
  try {
    return std::filesystem::is_regular_file(path, absent) ? digest(read_file(path)) : "";
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace qlathe::driver::sweep
