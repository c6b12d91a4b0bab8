#include "driver/cli/print_results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "driver/cli/print_counts.h"
#include "driver/cli/table.h"

namespace qlathe::driver::cli {
namespace {

bool is_nan(ir::Complex z) { return std::isnan(z.real()) || std::isnan(z.imag()); }

bool is_unknown(const std::vector<ir::Complex>& entries) {
  return !entries.empty() && std::ranges::all_of(entries, is_nan);
}

/// To two digits past the error bar, if there is one.
std::string number_text(double value, double within) {
  if (!(within > 0) || !std::isfinite(within) || !std::isfinite(value))
    return fmt::format("{:.12g}", value);
  const int last = static_cast<int>(std::floor(std::log10(within))) - 2;
  if (last < 0 && last > -9 && std::abs(value) < 1e6) return fmt::format("{:.{}f}", value, -last);
  const double first = std::floor(std::log10(std::max(std::abs(value), within)));
  return fmt::format("{:.{}g}", value, std::min(17, static_cast<int>(first) - last + 1));
}

std::string array_text(std::span<const ir::Complex> entries, std::span<const std::size_t> shape,
                       const frontend::Quantity& quantity) {
  if (shape.empty()) {
    const ir::Complex z = entries.front();
    std::string real = number_text(z.real(), quantity.within);
    if (quantity.real) return real;
    return fmt::format("{}{}{}j", real, std::signbit(z.imag()) ? '-' : '+',
                       number_text(std::abs(z.imag()), quantity.within));
  }
  std::vector<std::string> items;
  for (std::size_t i = 0; i < shape.front(); ++i) {
    const std::size_t size = entries.size() / shape.front();
    items.push_back(array_text(entries.subspan(i * size, size), shape.subspan(1), quantity));
  }
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string result_text(const frontend::Quantity& quantity) {
  const auto same = [](ir::Complex x, ir::Complex y) { return x == y || (is_nan(x) && is_nan(y)); };
  if (quantity.confidence == 1 && std::ranges::equal(quantity.value, quantity.reference, same)) {
    return array_text(quantity.value, quantity.shape, quantity);
  }
  std::string text = is_unknown(quantity.value)
                         ? "not simulated"
                         : array_text(quantity.value, quantity.shape, quantity);
  const char* gap = quantity.shape.empty() ? "  " : "\n  ";
  if (!is_unknown(quantity.reference)) {
    text += fmt::format("{}reference {}", gap,
                        array_text(quantity.reference, quantity.shape, quantity));
  }
  if (std::isnan(quantity.within)) return text;
  return fmt::format("{}{}(within {:.3g} at {:.8g}% confidence)", text, gap, quantity.within,
                     100 * quantity.confidence);
}

std::string result_text(const ExportResult& result) {
  const std::string measured =
      result.measured_error ? fmt::format("{:.3g}", *result.measured_error) : "not measured";
  return fmt::format("a circuit of {}\n  alpha {:.6g}, error {} (budget {:.3g})",
                     summary(result.cost), result.cost.alpha.value_or(1), measured, result.budget);
}

std::string result_text(const std::string& text) { return text; }

}  // namespace

std::string rival_text(const frontend::Rival& rival, double within) {
  const std::string name = fmt::format("classical, {}: ", rival.name);
  const auto* answer = std::get_if<frontend::Quantity>(&rival.result);
  if (answer == nullptr) return name + "no answer: " + std::get<std::string>(rival.result);
  frontend::Quantity digits = *answer;
  digits.within = within;
  return fmt::format("{}{}  ({}{:.2g} s)", name, array_text(answer->value, answer->shape, digits),
                     rival.queries ? fmt::format("{:.6g} queries, ", *rival.queries) : "",
                     rival.seconds);
}

void print_results(const RunReport& report, std::ostream& stream) {
  for (const OutputResult& output : report.outputs) {
    stream << output.name << " = "
           << std::visit([](const auto& result) { return result_text(result); }, output.result)
           << '\n';
    if (!output.cost) continue;
    stream << fmt::format("  quantum: {} qubits, {:.3g} T\n", output.cost->qubits,
                          output.cost->gates.t_mean());
    const auto* own = std::get_if<frontend::Quantity>(&output.result);
    constexpr std::size_t kRivalsShown = 8;
    const std::size_t shown = std::min(output.rivals.size(), kRivalsShown);
    for (const frontend::Rival& rival : std::span(output.rivals).first(shown)) {
      stream << "  " << rival_text(rival, own != nullptr ? own->within : 0) << '\n';
    }
    if (shown < output.rivals.size()) {
      stream << fmt::format("  and {} more, which --json lists\n", output.rivals.size() - shown);
    }
  }
  print_notes(report.notes, stream);
}

void print_results(const VerifyReport& report, std::ostream& stream) {
  std::vector<Row> rows{{"circuit and stage", "measured", "budget", "verdict"}};
  for (const Check& check : report.checks) {
    Row& row = rows.emplace_back(Row{check.circuit + ", " + check.stage, "-", "-"});
    if (!check.finding) {
      constexpr std::array kVerdicts{"passed", "FAILED: ", "undecided: "};
      row.push_back(kVerdicts[ir::index(check.verdict)] + check.cause);
      continue;
    }
    const runtime::Finding& finding = *check.finding;
    row[1] = fmt::format("{:.3g}", finding.measured);
    row[2] = fmt::format("{:.3g}", finding.budget);
    row.push_back(finding.shots == 0 ? (check.cause.empty() ? "passed" : "passed: " + check.cause)
                                     : fmt::format("passed: {} of {} shots outside the budget",
                                                   finding.misses, finding.shots));
  }
  print_table(rows, stream, true);
  print_notes(report.notes, stream);
}

}  // namespace qlathe::driver::cli
