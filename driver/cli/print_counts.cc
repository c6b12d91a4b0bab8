#include "driver/cli/print_counts.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "driver/cli/print_results.h"
#include "driver/cli/table.h"

namespace qlathe::driver::cli {
namespace {

constexpr std::size_t kFunctionsShown = 16;
constexpr std::size_t kCircuitsShown = 12;

std::string t_text(const ir::GateCounts& gates) {
  if (gates.t_skipped == 0) return grouped(gates.t_worst);
  return fmt::format("{:.1f}", gates.t_mean());
}

std::string clifford_text(const ir::GateCounts& gates) {
  return (gates.clifford_is_bound ? "at most " : "") + grouped(gates.clifford);
}

std::string pending_text(const ir::GateCounts& gates) {
  std::vector<std::string> parts;
  parts.reserve(gates.pending.size());
  for (const auto& [name, count] : gates.pending) parts.push_back(grouped(count) + " " + name);
  return fmt::format("{}", fmt::join(parts, ", "));
}

void print_passes(const std::vector<Cost>& passes, std::ostream& stream) {
  std::vector<Row> rows{{"after", "qubits", "T", "Clifford", "measurements", "still to lower"}};
  for (const auto& [name, qubits, gates] : passes) {
    rows.push_back(qubits == 0 ? Row{name, "-", "-", "-", "-", "the whole goal"}
                               : Row{name, grouped(qubits), t_text(gates), clifford_text(gates),
                                     grouped(gates.measurements), pending_text(gates)});
  }
  print_table(rows, stream << '\n', true);
}

void print_functions(std::vector<FunctionCost> functions, std::ostream& stream) {
  const auto all_t = [](const FunctionCost& function) -> ir::BigCount {
    return function.calls * function.per_call.gates.t_worst;
  };
  std::ranges::stable_sort(functions, [&](const FunctionCost& left, const FunctionCost& right) {
    return all_t(left) > all_t(right);
  });
  std::vector<Row> rows{{"function", "calls", "qubits", "T a call", "T in all calls, at most"}};
  for (std::size_t i = 0; i < std::min(functions.size(), kFunctionsShown); ++i) {
    const Cost& cost = functions[i].per_call;
    rows.push_back({cost.name, grouped(functions[i].calls), grouped(cost.qubits),
                    t_text(cost.gates), grouped(all_t(functions[i]))});
  }
  print_table(rows, stream << '\n');
  if (functions.size() > kFunctionsShown) {
    stream << fmt::format("  and {} more, which --json lists\n",
                          functions.size() - kFunctionsShown);
  }
}

void print_choices(const std::vector<MethodChoice>& choices, std::ostream& stream) {
  std::vector<Row> rows{{"encoding and method", "alpha", "T of the circuit"}};
  for (const auto& [encoding, methods] : choices) {
    for (const auto& [method, alpha, t_count] : methods) {
      const bool picked = method == methods.front().method;
      rows.push_back({picked ? fmt::format("{}: {}", encoding, method) : "  or " + method,
                      fmt::format("{:.4g}", alpha),
                      (picked ? "" : "about ") + grouped(ir::BigCount(std::min(t_count, 1e300)))});
    }
  }
  print_table(rows, stream << '\n');
}

/// One row for each call in the program.
void print_by_place(const std::vector<CircuitCost>& circuits, std::ostream& stream) {
  std::vector<CircuitCost> totals;
  std::map<std::string, std::size_t> positions;
  for (const CircuitCost& circuit : circuits) {
    const Place place = circuit.place.value_or(Place{});
    const std::string name =
        fmt::format("{}:{}:{}", std::filesystem::path(place.file).filename().string(), place.line,
                    place.column);
    const auto [position, fresh] = positions.try_emplace(place.file + name, totals.size());
    if (fresh) totals.push_back(no_cost(name));
    add_to(totals[position->second], circuit, circuit.instances);
  }
  std::vector<Row> rows{
      {"first read out at", "circuits", "qubits", "T a circuit", "T in all, at most"}};
  for (const CircuitCost& total : totals) {
    const ir::BigCount& all = total.cost.gates.t_worst;
    rows.push_back({total.cost.name, grouped(total.instances), grouped(total.cost.qubits),
                    grouped(all / total.instances), grouped(all)});
  }
  print_table(rows, stream);
}

void print_ledger(const CircuitCost& circuit, std::ostream& stream) {
  std::vector<Row> rows{{"source of error", "bound", "share"}};
  for (const auto& [source, error] : circuit.ledger) {
    rows.push_back({source, fmt::format("{:.3g}", error),
                    fmt::format("{:.1f}%", 100 * error / *circuit.error)});
  }
  print_table(rows, stream << '\n');
}

void print_circuit(const CircuitCost& circuit, std::ostream& stream) {
  stream << circuit.cost.name << ": " << summary(circuit) << '\n';
  if (circuit.alpha) {
    stream << fmt::format("  alpha {:.6g}, error at most {:.3g}", *circuit.alpha, *circuit.error);
    if (circuit.repetitions > 1) stream << ", run " << grouped(circuit.repetitions) << " times";
    stream << '\n';
  }
  if (!circuit.passes.empty()) print_passes(circuit.passes, stream);
  if (circuit.functions.size() > 1) print_functions(circuit.functions, stream);
  if (!circuit.choices.empty()) print_choices(circuit.choices, stream);
  if (!circuit.ledger.empty()) print_ledger(circuit, stream);
  stream << '\n';
}

}  // namespace

std::string summary(const CircuitCost& circuit) {
  const ir::GateCounts& gates = circuit.cost.gates;
  return fmt::format(
      "{} qubits, {} T{}, T depth {}, {} Clifford, {} measurements{}", grouped(circuit.cost.qubits),
      t_text(gates),
      gates.t_skipped == 0 ? "" : fmt::format(" on average ({} at worst)", grouped(gates.t_worst)),
      grouped(circuit.t_depth), clifford_text(gates), grouped(gates.measurements),
      gates.per_iteration ? "; each loop with no bound is counted once" : "");
}

void print_counts(const CountReport& report, std::ostream& stream) {
  if (report.total().instances <= kCircuitsShown) {
    for (const CircuitCost& circuit : report.circuits) print_circuit(circuit, stream);
  } else {
    print_by_place(report.circuits, stream);
    stream << "\nThe circuit that takes most of the T gates; --json lists all.\n";
    const auto cheaper = [](const CircuitCost& a, const CircuitCost& b) {
      return a.cost.gates.t_worst * a.repetitions < b.cost.gates.t_worst * b.repetitions;
    };
    print_circuit(*std::ranges::max_element(report.circuits, cheaper), stream);
  }
  for (const auto& [name, steps, step, whole] : report.trainings) {
    stream << fmt::format("{}, the dearest step: {} circuits, {}\n", name, grouped(step.instances),
                          summary(step))
           << fmt::format("{}, all {} steps: {} circuits, {}\n", name, grouped(steps),
                          grouped(whole.instances), summary(whole));
  }
  stream << "total: " << summary(report.total()) << '\n';
  for (const auto& [output, rival] : report.rivals) {
    stream << fmt::format("{}, {}\n", output, rival_text(rival, 0));
  }
  print_notes(report.notes, stream);
}

}  // namespace qlathe::driver::cli
