#include "driver/sweep/grid.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <charconv>
#include <cmath>

#include "driver/host.h"
#include "support/error.h"
#include "support/files.h"

namespace qlathe::driver::sweep {
namespace {

constexpr const char* kOverRemedy = "write --over rows=8,16,32, or --over 'rows=2**range(3, 6)'";

/// A quote there is an apostrophe.
bool ends_in_word(std::string_view text) {
  return !text.empty() && std::isalnum(static_cast<unsigned char>(text.back())) != 0;
}

/// Splits at the commas that are outside brackets and quotes.
std::vector<std::string> split_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  for (const char letter : text) {
    if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if ((letter == '"' || letter == '\'') && !ends_in_word(values.back())) {
      quote = letter;
    } else if (letter == ',' && depth == 0) {
      values.emplace_back();
      continue;
    } else {
      depth += (letter == '(' || letter == '[') - (letter == ')' || letter == ']');
    }
    values.back() += letter;
  }
  if (quote != 0) {
    throw InputError(fmt::format("a quote is not closed in the --over values {}", text),
                     fmt::format("end that value with {}", quote));
  }
  for (std::string& value : values) boost::algorithm::trim(value);
  return values;
}

std::vector<std::string> evaluated_values(const std::string& name, const std::string& expression) {
  ReferenceHost host;
  const frontend::Evaluation evaluation = frontend::evaluate_program(
      fmt::format("output values = (\n{})", expression), "--over " + name, {}, host);
  const auto* vector = std::get_if<frontend::Quantity>(&evaluation.outputs.front().result);
  if (vector == nullptr || vector->shape.size() > 1 || !vector->real) {
    throw InputError(fmt::format("--over {} does not give a vector of real numbers", name),
                     kOverRemedy);
  }
  std::vector<std::string> values;
  values.reserve(vector->value.size());
  for (const ir::Complex value : vector->value) values.push_back(fmt::format("{}", value.real()));
  return values;
}

Axis parse_axis(const std::string& item) {
  const std::size_t equals = item.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw InputError(fmt::format("'--over {}' is not of the form NAME=VALUES", item), kOverRemedy);
  }
  const std::string text = item.substr(equals + 1);
  Axis axis{boost::algorithm::trim_copy(item.substr(0, equals)), split_values(text)};
  if (axis.values.size() == 1 && text.find_first_of("([") < text.find_first_of("\"'")) {
    axis.values = evaluated_values(axis.name, text);
  }
  if (axis.values.size() > 1 && axis.values.back().empty()) axis.values.pop_back();
  if (axis.values.empty() || std::ranges::count(axis.values, "") > 0) {
    throw InputError(fmt::format("--over {} lacks a value", axis.name), kOverRemedy);
  }
  return axis;
}

}  // namespace

Grid::Grid(const std::vector<std::string>& items, const std::map<std::string, bool>& is_text) {
  const ReadLog log;
  for (const std::string& item : items) {
    Axis axis = parse_axis(item);
    axis.is_text = is_text.contains(axis.name) && is_text.at(axis.name);
    if (std::ranges::count(axes_, axis.name, &Axis::name) > 0) {
      throw InputError(fmt::format("--over names '{}' twice", axis.name), "list its values once");
    }
    size_ *= axis.values.size();
    if (size_ > kMaxPoints) {
      throw InputError(fmt::format("the grid has more than the limit of {} points", kMaxPoints),
                       "sweep fewer values, or split the grid");
    }
    axes_.push_back(std::move(axis));
  }
  files_read_ = log.files();
}

std::vector<std::string> Grid::values_at(std::size_t point) const {
  std::vector<std::string> values(axes_.size());
  for (std::size_t i = axes_.size(); i-- > 0; point /= axes_[i].values.size()) {
    values[i] = axes_[i].values[point % axes_[i].values.size()];
  }
  return values;
}

std::optional<double> number_in(std::string_view text) {
  double value = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole = fault == std::errc() && end == text.data() + text.size();
  return whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace qlathe::driver::sweep
