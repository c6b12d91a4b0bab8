#include "backends/surface_code/hardware.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "support/error.h"
#include "support/files.h"

namespace qlathe::backends::surface_code {
namespace {

using nlohmann::json;

/// Error rates, times and the logical error model are those of Beverland et al., arXiv:2211.07629.
/// The reaction time is ours. Cultivation at an error rate of 1e-3 is from Gidney, Shutty and
/// Jones, arXiv:2409.17595, and serves as a bound at 1e-4.
Hardware gate_preset(std::string name, double error_rate, double injection, double round) {
  return {.name = std::move(name),
          .error_rate = error_rate,
          .injection_error_rate = injection,
          .round_seconds = round,
          .reaction_seconds = 10e-6,
          .threshold = 0.01,
          .prefactor = 0.03,
          .cultivation = {{1e-6, 15'000}, {1e-7, 23'000}, {1e-8, 32'000}, {2e-9, 56'000}}};
}

/// Its logical error model is the fit that bench/surface_fit.py prints.
Hardware fitted_preset() {
  Hardware hardware = gate_preset("stim_uniform_e3", 1e-3, 1e-3, 400e-9);
  hardware.threshold = 0.00706;
  hardware.prefactor = 0.0921;
  return hardware;
}

void require_keys(const json& object, std::string_view what, const std::vector<std::string>& keys) {
  const std::string remedy = fmt::format("{} has the keys {}", what, fmt::join(keys, ", "));
  if (!object.is_object()) throw InputError(fmt::format("{} must be a JSON object", what), remedy);
  for (const auto& item : object.items()) {
    if (std::ranges::find(keys, item.key()) != keys.end()) continue;
    throw InputError(fmt::format("unknown key '{}'", item.key()), remedy);
  }
  for (const std::string& key : keys) {
    if (!object.contains(key)) throw InputError(fmt::format("missing key '{}'", key), remedy);
  }
}

double number_in(const json& object, const std::string& key, double low, double high) {
  const json& value = object.at(key);
  if (value.is_number() && value.get<double>() >= low && value.get<double>() <= high) {
    return value.get<double>();
  }
  throw InputError(fmt::format("'{}' cannot be {}", key,
                               value.is_structured() ? value.type_name() : value.dump()),
                   fmt::format("give a number from {:g} to {:g}, without quotes", low, high));
}

constexpr std::size_t kMaxHardwareBytes = std::size_t{1} << 20;

json parse_without_repeats(const std::string& text) {
  std::vector<std::set<std::string>> open;
  const auto watch = [&](int /*depth*/, json::parse_event_t event, json& parsed) {
    if (event == json::parse_event_t::object_start) open.emplace_back();
    if (event == json::parse_event_t::object_end) open.pop_back();
    if (event == json::parse_event_t::key && !open.back().insert(parsed).second) {
      throw InputError(fmt::format("key {} is given twice", parsed.dump()), "remove one of them");
    }
    return true;
  };
  try {
    return json::parse(text, watch, true, true);
  } catch (const json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(fmt::format("not valid JSON: {}", what.substr(what.find(' ') + 1)),
                     "save it as UTF-8, in the form that docs/surface-code.md shows");
  }
}

}  // namespace

double Hardware::logical_error(unsigned distance) const {
  return prefactor * std::pow(error_rate / threshold, (distance + 1) / 2.0);
}

const std::vector<Hardware>& hardware_presets() {
  static const std::vector<Hardware> presets{gate_preset("qubit_gate_ns_e3", 1e-3, 1e-3, 400e-9),
                                             gate_preset("qubit_gate_ns_e4", 1e-4, 1e-4, 400e-9),
                                             gate_preset("qubit_gate_us_e3", 1e-3, 1e-6, 600e-6),
                                             gate_preset("qubit_gate_us_e4", 1e-4, 1e-6, 600e-6),
                                             fitted_preset()};
  return presets;
}

Hardware parse_hardware(const std::string& text) {
  const json file = parse_without_repeats(text);
  if (file.contains("qlathe_hardware") && file["qlathe_hardware"] != 1) {
    throw InputError("this version of the hardware format is not known",
                     "set 'qlathe_hardware' to 1, or use a newer qlathe");
  }
  require_keys(file, "a hardware description",
               {"qlathe_hardware", "error_rate", "injection_error_rate", "round_seconds",
                "reaction_seconds", "threshold", "prefactor", "cultivation"});
  Hardware hardware{.error_rate = number_in(file, "error_rate", 1e-15, 1),
                    .injection_error_rate = number_in(file, "injection_error_rate", 0, 0.05),
                    .round_seconds = number_in(file, "round_seconds", 1e-12, 1e3),
                    .threshold = number_in(file, "threshold", 1e-15, 1),
                    .prefactor = number_in(file, "prefactor", 1e-15, 1e3)};
  hardware.reaction_seconds = number_in(file, "reaction_seconds", 0, 1e4 * hardware.round_seconds);
  if (hardware.error_rate >= hardware.threshold) {
    throw InputError(
        fmt::format("'error_rate' {:g} is not below the threshold {:g}, so no code distance helps",
                    hardware.error_rate, hardware.threshold),
        fmt::format("it must be below {:g}; {:g} is practical", hardware.threshold,
                    hardware.threshold / 10));
  }
  if (!file["cultivation"].is_array()) {
    throw InputError("'cultivation' must be a list", "write [] for none");
  }
  for (const json& entry : file["cultivation"]) {
    require_keys(entry, "an entry of 'cultivation'", {"error", "qubit_rounds"});
    hardware.cultivation.push_back(
        {number_in(entry, "error", 0, 0.05), number_in(entry, "qubit_rounds", 1, 1e7)});
  }
  return hardware;
}

Hardware find_hardware(const std::string& name_or_path) {
  std::vector<std::string> names;
  for (const Hardware& preset : hardware_presets()) {
    if (preset.name == name_or_path) return preset;
    names.push_back(preset.name);
  }
  if (std::error_code ignored; !std::filesystem::exists(name_or_path, ignored)) {
    throw InputError(fmt::format("hardware '{}' is neither a preset nor a file", name_or_path),
                     fmt::format("the presets are {}", fmt::join(names, ", ")));
  }
  try {
    Hardware hardware = parse_hardware(read_file(name_or_path, kMaxHardwareBytes));
    hardware.name = name_or_path;
    return hardware;
  } catch (Error& error) {
    error.locate({name_or_path});
    throw;
  }
}

}  // namespace qlathe::backends::surface_code
