#include "driver/cli/saved_outputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/data/text.h"
#include "support/error.h"

namespace qlathe::driver::cli {

SavedOutputs::SavedOutputs(const std::vector<std::string>& requests) {
  for (const std::string& request : requests) {
    const std::size_t equals = request.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == request.size()) {
      throw InputError(fmt::format("--save takes NAME=FILE, but it is given '{}'", request),
                       "write, for example, --save picture=plot.svg");
    }
    targets_.push_back({request.substr(0, equals), &files_.add(request.substr(equals + 1))});
  }
}

void SavedOutputs::write(const RunReport& report) {
  std::vector<std::string> names;
  std::vector<const std::string*> texts;
  for (const OutputResult& output : report.outputs) {
    const auto* text = std::get_if<std::string>(&output.result);
    if (!text) continue;
    names.push_back(output.name);
    texts.push_back(text);
  }
  files_.protect(report.files_read);
  for (const Target& target : targets_) {
    const auto found = std::ranges::find(names, target.name);
    if (found == names.end()) {
      throw InputError(
          fmt::format("cannot save '{}': no output of that name is a string", target.name),
          frontend::data::offer_names(target.name, names, "strings"));
    }
    *target.stream << *texts[found - names.begin()] << '\n';
  }
  files_.commit();
}

}  // namespace qlathe::driver::cli
