#include "driver/sweep/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <utility>

#include "backends/plot/log_plot.h"
#include "driver/json.h"

namespace qlathe::driver::sweep {
namespace {

constexpr int kSweepFormat = 1;

struct Plotted {
  std::string_view figure;
  std::string_view title;
};
constexpr std::array kPlotted{Plotted{"t", "T gates"}, Plotted{"qubits", "Logical qubits"},
                              Plotted{"seconds", "Seconds"},
                              Plotted{"physical_qubits", "Physical qubits"}};

bool is_logarithmic(const Axis& axis) {
  return !axis.is_text && axis.values.size() > 1 &&
         std::ranges::all_of(axis.values, [](const std::string& value) {
           return number_in(value).value_or(0) > 0;
         });
}

/// The figure along one axis: a line for each setting of the others.
std::vector<backends::PlotSeries> lines_along(const Grid& grid, std::size_t axis,
                                              std::span<const Measurement> measurements,
                                              std::string_view figure) {
  std::vector<backends::PlotSeries> lines;
  std::map<std::string, std::size_t> by_label;
  for (std::size_t point = 0; point < grid.size(); ++point) {
    const std::vector<std::string> values = grid.values_at(point);
    std::vector<std::string> others;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i != axis) others.push_back(grid.axes()[i].name + " = " + values[i]);
    }
    const auto [line, fresh] =
        by_label.emplace(fmt::format("{}", fmt::join(others, ", ")), lines.size());
    if (fresh) lines.push_back({line->first});
    const auto found = measurements[point].figures.find(figure);
    if (found == measurements[point].figures.end()) continue;
    const double y = number_in(found->second).value_or(0);
    if (y > 0) lines[line->second].points.push_back({number_in(values[axis]).value_or(0), y});
  }
  return lines;
}

std::optional<double> shared_slope(const std::vector<backends::PlotSeries>& lines) {
  double spread = 0;
  double covariance = 0;
  for (const backends::PlotSeries& line : lines) {
    double centre = 0;
    for (const auto [x, y] : line.points)
      centre += std::log(x) / static_cast<double>(line.points.size());
    for (const auto [x, y] : line.points) {
      spread += std::pow(std::log(x) - centre, 2);
      covariance += (std::log(x) - centre) * std::log(y / line.points.front().y);
    }
  }
  return spread > 1e-20 ? std::optional(covariance / spread) : std::nullopt;
}

/// A spreadsheet would run a cell that starts as a formula does, unless an apostrophe comes first.
void write_cell(std::ostream& stream, const std::string& text) {
  if (text.empty() || number_in(text)) {
    stream << text;
  } else {
    stream << std::quoted(text.find_first_of("=+-@\t\r") == 0 ? "'" + text : text, '"', '"');
  }
}

void write_row(std::ostream& stream, const std::vector<std::string>& cells) {
  for (const char* gap = ""; const std::string& cell : cells) {
    write_cell(stream << std::exchange(gap, ","), cell);
  }
  stream << '\n';
}

/// A number, unless it is a label such as 007.
Json typed(const std::string& text) {
  if (text.starts_with('0') && text.find_first_of("0123456789", 1) == 1) return text;
  if (!text.empty() && text.find_first_not_of("0123456789") == std::string::npos) {
    return to_json(ir::BigCount(text, 10));
  }
  const std::optional<double> number = number_in(text);
  return number ? Json(*number) : Json(text);
}

}  // namespace

std::optional<std::size_t> plotted_axis(const Grid& grid) {
  const auto found = std::ranges::find_if(grid.axes(), is_logarithmic);
  if (found == grid.axes().end()) return std::nullopt;
  return found - grid.axes().begin();
}

Results::Results(const Study& study, std::vector<Measurement> measurements)
    : grid_(study.grid),
      figures_(std::span(kFigures).first(study.layout ? kFigures.size() : kCountedFigures)),
      measurements_(std::move(measurements)) {}

std::vector<Exponent> Results::exponents() const {
  std::vector<Exponent> found;
  for (std::size_t axis = 0; axis < grid_.axes().size(); ++axis) {
    if (!is_logarithmic(grid_.axes()[axis])) continue;
    for (const auto& [figure, title] : kPlotted) {
      if (const auto slope = shared_slope(lines_along(grid_, axis, measurements_, figure))) {
        found.push_back({grid_.axes()[axis].name, figure, *slope});
      }
    }
  }
  return found;
}

void Results::write_csv(std::ostream& stream) const {
  std::vector<std::string> cells;
  for (const Axis& axis : grid_.axes()) {
    const bool taken = std::ranges::count(figures_, axis.name) > 0 || axis.name == "failed" ||
                       axis.name == "format";
    cells.push_back(taken ? "set_" + axis.name : axis.name);
  }
  cells.insert(cells.end(), figures_.begin(), figures_.end());
  cells.insert(cells.end(), {"failed", "format"});
  write_row(stream, cells);
  for (std::size_t point = 0; point < grid_.size(); ++point) {
    const Measurement& measurement = measurements_[point];
    cells = grid_.values_at(point);
    for (const std::string_view figure : figures_) {
      const auto found = measurement.figures.find(figure);
      cells.push_back(found == measurement.figures.end() ? "" : found->second);
    }
    cells.insert(cells.end(), {measurement.failure, std::to_string(kSweepFormat)});
    write_row(stream, cells);
  }
}

void Results::write_json(std::ostream& stream) const {
  Json json{{"format", kSweepFormat}, {"points", Json::array()}, {"exponents", Json::object()}};
  for (std::size_t point = 0; point < grid_.size(); ++point) {
    const Measurement& measurement = measurements_[point];
    Json& entry = json["points"].emplace_back();
    const std::vector<std::string> values = grid_.values_at(point);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Axis& axis = grid_.axes()[i];
      entry["at"][axis.name] = axis.is_text ? Json(values[i]) : typed(values[i]);
    }
    for (const std::string_view figure : figures_) {
      const auto found = measurement.figures.find(figure);
      entry[std::string(figure)] =
          found == measurement.figures.end() ? Json() : typed(found->second);
    }
    entry["failed"] = measurement.failure.empty() ? Json() : Json(measurement.failure);
  }
  for (const auto& [axis, figure, power] : exponents()) {
    json["exponents"][axis][std::string(figure)] = power;
  }
  stream << dump(json);
}

void Results::write_plot(std::ostream& stream) const {
  const std::size_t axis = plotted_axis(grid_).value_or(0);
  const std::string& name = grid_.axes()[axis].name;
  std::vector<backends::PlotPanel> panels;
  for (const auto& [figure, title] : kPlotted) {
    if (std::ranges::count(figures_, figure) == 0) continue;
    backends::PlotPanel& panel = panels.emplace_back(backends::PlotPanel{
        std::string(title), name, lines_along(grid_, axis, measurements_, figure)});
    if (const std::optional<double> slope = shared_slope(panel.series)) {
      panel.title += fmt::format(", as {}^{:.2f}", name, *slope);
    }
  }
  stream << backends::log_plot(panels);
}

}  // namespace qlathe::driver::sweep
