#include "driver/describe.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim_all.hpp>
#include <optional>

#include "frontend/data/text.h"
#include "frontend/qla/builtins.h"
#include "frontend/qla/library.h"
#include "frontend/qla/library_files.h"
#include "frontend/qla/parser.h"
#include "passes/registry.h"

namespace qlathe::driver {
namespace {

namespace qla = frontend::qla;

struct Description {
  std::string name;
  std::string signature;
  std::string summary;
};

/// The comment that ends on the line before `line`, which counts from 1, as one paragraph.
std::string comment_above(const qla::Source& source, std::size_t line) {
  std::size_t first = line - 1;
  while (first > 0 && source.text[source.line_starts[first - 1]] == '#') --first;
  std::string comment;
  for (; first < line - 1; ++first) {
    const std::size_t start = source.line_starts[first] + 1;
    comment += source.text.substr(start, source.line_starts[first + 1] - start);
  }
  return boost::algorithm::trim_fill_copy(comment, " ");
}

Description definition_in(const qla::Source& source, const qla::Statement& definition) {
  const std::size_t line = definition.location.line;
  const std::size_t start = source.text.find(definition.name + "(", source.line_starts[line - 1]);
  const std::string header = source.text.substr(start, source.text.find(") {", start) + 1 - start);
  return {definition.name, boost::algorithm::trim_fill_copy(header, " "),
          comment_above(source, line)};
}

/// Its public functions, with those that it takes over from other modules by `let f = other.f`.
std::vector<Description> functions_of(const std::string& module) {
  using Form = qla::Statement::Form;
  const qla::Source source =
      qla::make_source(qla::library_path(module), {}, std::string(qla::library_text(module)));
  std::vector<Description> functions;
  for (const qla::Statement& statement : qla::parse_program(source).statements) {
    if (statement.name.starts_with('_')) continue;
    if (statement.form == Form::Define) functions.push_back(definition_in(source, statement));
    if (statement.form != Form::Let) continue;
    const qla::Expression& value = statement.expressions.front();
    if (value.form != qla::Expression::Form::Member || value.text != statement.name) continue;
    for (Description& other : functions_of(value.operands.front().text)) {
      if (other.name == statement.name) functions.push_back(std::move(other));
    }
  }
  return functions;
}

/// With the signatures as a program that imports the module writes them.
std::vector<Description> imported_functions(const std::string& module) {
  std::vector<Description> functions = functions_of(module);
  for (Description& function : functions) function.signature.insert(0, module + ".");
  return functions;
}

std::vector<Description> builtin_functions() {
  std::vector<Description> functions;
  for (const qla::Builtin& builtin : qla::builtins()) {
    functions.push_back({builtin.name, signature(builtin), builtin.summary});
  }
  std::ranges::sort(functions, {}, &Description::name);
  return functions;
}

std::vector<Description> functions_named(const std::string& topic) {
  if (topic == "builtins") return builtin_functions();
  const std::size_t dot = topic.find('.');
  std::vector<std::string> known;
  if (dot == std::string::npos) {
    known = {"commands", "passes", "builtins"};
    for (const qla::LibraryFile& file : qla::library_files()) {
      if (file.module == topic) return imported_functions(topic);
      known.emplace_back(file.module);
    }
  }
  const std::string name = topic.substr(dot + 1);
  for (const Description& function :
       dot == std::string::npos ? builtin_functions() : imported_functions(topic.substr(0, dot))) {
    if (function.name == name) return {function};
    known.push_back(function.name);
  }
  const std::optional<std::string> nearest = frontend::data::nearest_name(name, known);
  throw InputError(fmt::format("there is nothing named '{}' to describe", topic),
                   nearest ? fmt::format("did you mean '{}{}'?", topic.substr(0, dot + 1), *nearest)
                           : "give commands, passes, builtins, a module or a function");
}

}  // namespace

std::string markdown_table(const std::vector<std::vector<std::string>>& rows) {
  std::string text;
  for (std::vector<std::string> cells : rows) {
    for (std::string& cell : cells) boost::algorithm::replace_all(cell, "|", "\\|");
    const bool is_heading = text.empty();
    text += fmt::format("| {} |\n", fmt::join(cells, " | "));
    if (!is_heading) continue;
    text +=
        fmt::format("| {} |\n", fmt::join(std::vector<std::string>(cells.size(), "---"), " | "));
  }
  return text;
}

std::string describe_passes() {
  std::vector<std::vector<std::string>> rows{{"Pass", "Does", "At `-O0`"}};
  for (const passes::Pass& pass : passes::all_passes()) {
    rows.push_back({fmt::format("`{}`", pass.name), std::string(pass.summary),
                    pass.optional ? "Skipped" : "Runs"});
  }
  return markdown_table(rows);
}

std::string describe_functions(std::span<const std::string> names) {
  std::vector<std::vector<std::string>> rows{{"Function", "Result"}};
  for (const std::string& name : names) {
    for (const Description& function : functions_named(name)) {
      rows.push_back({fmt::format("`{}`", function.signature), function.summary});
    }
  }
  return markdown_table(rows);
}

}  // namespace qlathe::driver
