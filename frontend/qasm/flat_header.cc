#include "frontend/qasm/flat_header.h"

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

#include "ir/builder.h"

namespace qlathe::frontend::qasm {
namespace {

std::optional<double> number_between(std::string_view line, std::string_view start,
                                     std::string_view end) {
  if (!line.starts_with(start)) return std::nullopt;
  double value = 0;
  const char* const last = line.data() + line.size();
  const auto [next, fault] = std::from_chars(line.data() + start.size(), last, value);
  if (fault != std::errc{} || std::string_view(next, last) != end || !std::isfinite(value))
    return std::nullopt;
  return value;
}

}  // namespace

FlatHeader::FlatHeader(const std::string& text) {
  std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  if (!std::string_view(text).substr(at).starts_with("// Written by qlathe ")) return;
  for (; at < text.size(); at = text.find_first_not_of("\r\n", at)) {
    const std::string_view line =
        std::string_view(text).substr(at, text.find_first_of("\r\n", at) - at);
    if (line == "gate swap a, b { cx a, b; cx b, a; cx a, b; }") {
      swap_definition_ = line.data();
    } else if (line.starts_with("//")) {
      for (const std::string name : {"alpha", "confidence", "error", "within"}) {
        if (const auto value = number_between(line, "// " + name + ": ", ""))
          figures_[name] = *value;
      }
      global_phase_ += number_between(line, "// gphase(", ");").value_or(0);
    } else if (line.starts_with("pragma qlathe.")) {
      // A structured file that was edited out of its form still scales its block by this.
      if (const auto alpha = number_between(line, "pragma qlathe.figure alpha ", ""))
        figures_["alpha"] = *alpha;
    } else if (line != "OPENQASM 2.0;" && line != "OPENQASM 3.0;" &&
               !line.starts_with("include ")) {
      break;
    }
    at += line.size();
  }
}

void FlatHeader::restore(ir::Module& module) const {
  module.figures = figures_;
  if (global_phase_ == 0) return;
  ir::Builder builder(module, *module.entry);
  builder.phase(std::nullopt, global_phase_);
  for (const ir::Op& op : builder.function().body()->ops) builder.append(op);
  builder.finish();
}

}  // namespace qlathe::frontend::qasm
