#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "frontend/qla/builtins.h"
#include "frontend/qla/operators.h"
#include "support/overloaded.h"

namespace qlathe::frontend::qla {
namespace {

constexpr std::size_t kMaxShownItems = 8;

/// The arguments that a last parameter in "..." took: each a keyword or none, and a value.
const Values& rest_of(const Call& call) { return std::get<ListRef>(call.arguments.back())->items; }

Value record(Call& call) {
  Record result;
  for (const Value& argument : rest_of(call)) {
    const Values& pair = std::get<ListRef>(argument)->items;
    if (is<None>(pair[0])) {
      if (!is<RecordRef>(pair[1]) || !result.names.empty()) {
        throw InputError("a field of a record has no name",
                         "write record(a = 1, b = 2), or record(old, b = 3) to change a field");
      }
      result = *std::get<RecordRef>(pair[1]);
      continue;
    }
    const std::string name = to_text(pair[0], call.role(0));
    const std::size_t position = std::ranges::find(result.names, name) - result.names.begin();
    spend(position);
    if (position == result.names.size()) {
      result.names.push_back(name);
      result.fields.items.emplace_back();
    }
    result.fields.admit(pair[1]);
    result.fields.items[position] = pair[1];
  }
  return RecordRef(make_metered(std::move(result)));
}

Value kind_of(Call& call) {
  return make_text(
      std::visit(
          Overloaded{[](None) { return "none"; }, [](const Number&) { return "number"; },
                     [](Symbol) { return "number"; }, [](const TextRef&) { return "string"; },
                     [](const ListRef&) { return "list"; }, [](const ArrayRef&) { return "array"; },
                     [](const SparseRef&) { return "sparse"; },
                     [](const ClosureRef&) { return "function"; },
                     [](const Builtin*) { return "function"; },
                     [](const Module*) { return "module"; },
                     [](const ir::EncodingRef&) { return "encoding"; },
                     [](const ir::GraphRef&) { return "graph"; }, [](Circuit) { return "circuit"; },
                     [](const RecordRef&) { return "record"; }},
          call.arguments[0]),
      nullptr);
}

std::string shown(const Value& value) {
  if (is<TextRef>(value)) return to_text(value, "");
  if (const auto* number = std::get_if<Number>(&value)) {
    const double real = number->value.real();
    return number->is_real() && real != std::floor(real) ? fmt::format("{:.6g}", real)
                                                         : to_string(*number);
  }
  std::vector<std::string> items;
  if (const auto* list = std::get_if<ListRef>(&value);
      list != nullptr && (*list)->depth == 1 && (*list)->items.size() <= kMaxShownItems) {
    for (const Value& item : (*list)->items) items.push_back(shown(item));
  } else if (const auto* array = std::get_if<ArrayRef>(&value);
             array != nullptr && (*array)->rank() == 1 && (*array)->size() <= kMaxShownItems) {
    for (std::size_t i = 0; i < (*array)->size(); ++i) items.push_back(shown((*array)->at(i)));
  } else {
    return describe(value);
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

Value format_text(Call& call) {
  const std::string pattern = call.text(0);
  const auto mismatch = [&] {
    return InputError(
        fmt::format("format is given {} values, and not as many {{}}", rest_of(call).size()),
        "write one {} for each value");
  };
  std::string text;
  std::size_t done = 0;
  for (const Value& argument : rest_of(call)) {
    const std::size_t gap = pattern.find("{}", done);
    if (gap == std::string::npos) throw mismatch();
    text += pattern.substr(done, gap - done) + shown(std::get<ListRef>(argument)->items[1]);
    done = gap + 2;
  }
  if (pattern.find("{}", done) != std::string::npos) throw mismatch();
  return make_text(text + pattern.substr(done), &call.site.location.source->folder);
}

Value require_that(Call& call) {
  if (to_condition(call.settled(0)).value != 0.0) return None{};
  throw InputError(call.text(1), call.given(2) ? call.text(2) : "", call.site.location.place());
}

}  // namespace

BuiltinTable program_builtins() {
  // clang-format off
  return {
      {"record", {"fields..."}, {},
       "Named values, read as r.name. A record given first supplies the fields that are not named.",
       record},
      {"kind", {"x"}, {},
       "The word for x: none, number, string, list, array, sparse, graph, record, function or encoding.",
       kind_of},
      {"format", {"text", "values..."}, {}, "The text with each {} replaced by the next value.",
       format_text},
      {"require", {"condition", "cause", "remedy"}, {None{}},
       "Stops the program with this error, unless the condition holds.", require_that},
      {"note", {"text"}, {}, "Adds a line to the notes that each command prints.",
       [](Call& call) {
         call.ledger.note(call.text(0));
         return None{};
       }},
  };
  // clang-format on
}

}  // namespace qlathe::frontend::qla
