#include "driver/checkpoint.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "support/error.h"
#include "support/files.h"
#include "support/output_file.h"

namespace qlathe::driver {
namespace {

constexpr const char* kCheckpointFormat = "qlathe-checkpoint";
constexpr std::size_t kCheckpointVersion = 1;

InputError bad_checkpoint(const std::filesystem::path& path, const std::string& cause) {
  return InputError(cause, "give --checkpoint a file that qlathe saved, or a new name",
                    Place{path.string()});
}

/// The JSON library would cast any number to an integer, whether it fits or not.
std::size_t saved_count(const nlohmann::json& json, std::string_view what,
                        const std::filesystem::path& path) {
  if (json.is_number_unsigned()) return json;
  throw bad_checkpoint(path, fmt::format("{} in this checkpoint must be plain digits, not {}", what,
                                         json.is_number() ? json.dump() : json.type_name()));
}

frontend::SavedArray saved_array(const nlohmann::json& json, const std::filesystem::path& path) {
  frontend::SavedArray array{{}, json.at("values")};
  double size = 1;
  for (const nlohmann::json& length : json.at("shape").get_ref<const nlohmann::json::array_t&>()) {
    array.shape.push_back(saved_count(length, "the length of an array", path));
    size *= static_cast<double>(array.shape.back());
  }
  if (size == static_cast<double>(array.values.size())) return array;
  throw bad_checkpoint(path,
                       "an array of this checkpoint does not have as many values as its shape");
}

}  // namespace

Checkpoint::Checkpoint(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code unreachable;
  if (!exists(path_, unreachable)) return;
  if (!is_regular_file(path_)) throw bad_checkpoint(path_, "a checkpoint must be a plain file");
  const std::string text = read_file(path_);
  if (text.empty()) return;
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    if (json.at("format") != kCheckpointFormat) {
      throw bad_checkpoint(path_, "this file is no checkpoint");
    }
    const std::size_t version = saved_count(json.at("version"), "the version", path_);
    if (version != kCheckpointVersion) {
      throw bad_checkpoint(path_, fmt::format("this checkpoint has version {}, and qlathe reads {}",
                                              version, kCheckpointVersion));
    }
    for (const auto& [name, arrays] :
         json.at("states").get_ref<const nlohmann::json::object_t&>()) {
      for (const nlohmann::json& array : arrays) states_[name].push_back(saved_array(array, path_));
    }
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    throw bad_checkpoint(path_, fmt::format("this file is no checkpoint, or is damaged:{}",
                                            cause.substr(cause.find(']') + 1, 200)));
  }
}

std::optional<frontend::SavedState> Checkpoint::restore(const std::string& name) {
  if (!restored_.insert(name).second) {
    throw InputError(fmt::format("two trainings would share the name '{}' in the checkpoint", name),
                     "give each its own, with name = \"...\"");
  }
  const auto found = states_.find(name);
  return found == states_.end() ? std::nullopt : std::optional(found->second);
}

void Checkpoint::save(const std::string& name, frontend::SavedState state) {
  states_[name] = std::move(state);
  changed_ = true;
  if (!written_ || std::chrono::steady_clock::now() - *written_ >= std::chrono::seconds(1)) flush();
}

void Checkpoint::flush() {
  if (!std::exchange(changed_, false)) return;
  nlohmann::json states = nlohmann::json::object();
  for (const auto& [name, state] : states_) {
    nlohmann::json& arrays = states[name] = nlohmann::json::array();
    for (const auto& [shape, values] : state) {
      arrays.push_back({{"shape", shape}, {"values", values}});
    }
  }
  const nlohmann::json json{{"format", kCheckpointFormat},
                            {"version", kCheckpointVersion},
                            {"states", std::move(states)}};
  OutputFile file(path_);
  file.stream() << json << '\n';
  file.commit();
  written_ = std::chrono::steady_clock::now();
}

}  // namespace qlathe::driver
