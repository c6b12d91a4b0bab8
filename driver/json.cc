#include "driver/json.h"

#include <algorithm>
#include <cmath>

#include "support/overloaded.h"

namespace qlathe::driver {
namespace {

/// The library has no big integers and no infinity, so their text is held as a binary value, which
/// nothing else is.
Json verbatim(std::string_view text) { return Json::binary({text.begin(), text.end()}); }

void append_json(const Json& json, std::size_t indent, std::string& text) {
  if (json.is_binary()) {
    text.append(json.get_binary().begin(), json.get_binary().end());
  } else if (!json.is_structured() || json.empty()) {
    text += json.dump(-1, ' ', false, Json::error_handler_t::replace);
  } else {
    text += json.is_array() ? '[' : '{';
    for (auto item = json.begin(); item != json.end(); ++item) {
      text.append(item == json.begin() ? "\n" : ",\n").append(indent + 2, ' ');
      if (json.is_object()) {
        append_json(item.key(), 0, text);
        text += ": ";
      }
      append_json(*item, indent + 2, text);
    }
    text.append("\n").append(indent, ' ') += json.is_array() ? ']' : '}';
  }
}

Json expected_t(const ir::GateCounts& gates) {
  if (gates.t_skipped == 0) return to_json(gates.t_worst);
  return gates.t_mean();
}

Json cost_json(const Cost& cost) {
  const ir::GateCounts& gates = cost.gates;
  Json json{{"name", cost.name},
            {"qubits", cost.qubits},
            {"t", expected_t(gates)},
            {"t_worst", gates.per_iteration ? Json() : to_json(gates.t_worst)},
            {"clifford", to_json(gates.clifford)},
            {"measurements", to_json(gates.measurements)},
            {"resets", to_json(gates.resets)}};
  if (gates.clifford_is_bound) json["clifford_is_bound"] = true;
  if (gates.per_iteration) json["per_iteration"] = true;
  for (const auto& [name, count] : gates.pending) json["pending"][name] = to_json(count);
  return json;
}

Json total_json(const CircuitCost& total) {
  Json json = cost_json(total.cost);
  json.erase("name");
  json["t_depth"] = to_json(total.t_depth);
  json["circuits"] = total.instances;
  return json;
}

Json optional_json(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json nested(std::span<const ir::Complex> entries, std::span<const std::size_t> shape, bool real) {
  if (shape.empty()) {
    const ir::Complex z = entries.front();
    return real ? real_json(z.real())
                : Json{{"re", real_json(z.real())}, {"im", real_json(z.imag())}};
  }
  Json list = Json::array();
  for (std::size_t i = 0; i < shape.front(); ++i) {
    const std::size_t size = entries.size() / shape.front();
    list.push_back(nested(entries.subspan(i * size, size), shape.subspan(1), real));
  }
  return list;
}

Json quantity_json(const frontend::Quantity& quantity) {
  const auto entries = [&](const std::vector<ir::Complex>& values) {
    const auto unknown = [](ir::Complex z) { return std::isnan(z.real()); };
    if (!values.empty() && std::ranges::all_of(values, unknown)) return Json();
    return nested(values, quantity.shape, quantity.real);
  };
  return {{"value", entries(quantity.value)},
          {"reference", entries(quantity.reference)},
          {"within", quantity.within},
          {"confidence", quantity.confidence}};
}

Json rival_json(const frontend::Rival& rival) {
  const auto* answer = std::get_if<frontend::Quantity>(&rival.result);
  if (answer == nullptr) {
    return {
        {"name", rival.name}, {"value", Json()}, {"cause", std::get<std::string>(rival.result)}};
  }
  return {{"name", rival.name},
          {"value", quantity_json(*answer)["value"]},
          {"queries", optional_json(rival.queries)},
          {"seconds", rival.seconds}};
}

Json export_json(const ExportResult& result) {
  Json json = cost_json(result.cost.cost);
  json.erase("name");
  json["t_depth"] = to_json(result.cost.t_depth);
  json["alpha"] = optional_json(result.cost.alpha);
  json["error"] = json["value"] = optional_json(result.measured_error);
  json["reference"] = 0;
  json["within"] = result.budget;
  json["confidence"] = 1;
  return json;
}

}  // namespace

Json real_json(double value) {
  if (!std::isinf(value)) return value;
  return verbatim(value > 0 ? "1e999" : "-1e999");
}

Json to_json(const ir::BigCount& count) {
  return count.fits_ulong_p() ? Json(count.get_ui()) : verbatim(count.get_str());
}

Json to_json(const CircuitCost& circuit) {
  Json json = cost_json(circuit.cost);
  json["t_depth"] = to_json(circuit.t_depth);
  json["repetitions"] = circuit.repetitions;
  json["instances"] = circuit.instances;
  json["alpha"] = optional_json(circuit.alpha);
  json["error"] = optional_json(circuit.error);
  json["ledger"] = json["functions"] = json["passes"] = Json::array();
  for (const ir::LedgerEntry& entry : circuit.ledger) {
    json["ledger"].push_back({{"source", entry.source}, {"error", entry.error}});
  }
  for (const FunctionCost& function : circuit.functions) {
    json["functions"].emplace_back(cost_json(function.per_call))["calls"] = to_json(function.calls);
  }
  json["choices"] = Json::array();
  for (const auto& [encoding, methods] : circuit.choices) {
    Json& choice = json["choices"].emplace_back(
        Json{{"encoding", encoding}, {"method", methods.front().method}});
    for (const auto& [method, alpha, t_count] : methods) {
      choice["methods"].push_back({{"method", method}, {"alpha", alpha}, {"t", t_count}});
    }
  }
  for (const Cost& pass : circuit.passes) json["passes"].push_back(cost_json(pass));
  return json;
}

Json to_json(const CountReport& report) {
  Json json{{"circuits", Json::array()}};
  for (const CircuitCost& circuit : report.circuits) json["circuits"].push_back(to_json(circuit));
  for (const TrainingCost& training : report.trainings) {
    json["trainings"].push_back({{"name", training.name},
                                 {"steps", training.steps},
                                 {"step", total_json(training.dearest_step)},
                                 {"whole", total_json(training.whole)}});
  }
  json["total"] = total_json(report.total());
  for (const auto& [output, rival] : report.rivals) {
    json["rivals"].emplace_back(rival_json(rival))["output"] = output;
  }
  json["notes"] = report.notes;
  return json;
}

Json to_json(const RunReport& report) {
  Json json{{"outputs", Json::object()}, {"notes", report.notes}};
  // The names differ, and a search for each among those before it would take quadratic time.
  Json::object_t::Container& outputs = json["outputs"].get_ref<Json::object_t&>();
  outputs.reserve(report.outputs.size());
  for (const OutputResult& output : report.outputs) {
    Json& entry = outputs.emplace_back(output.name, Json()).second;
    entry = std::visit(
        Overloaded{[](const frontend::Quantity& quantity) { return quantity_json(quantity); },
                   [](const ExportResult& result) { return export_json(result); },
                   [](const std::string& text) {
                     return Json{
                         {"value", text}, {"reference", text}, {"within", 0}, {"confidence", 1}};
                   }},
        output.result);
    if (!output.cost) continue;
    entry["qubits"] = output.cost->qubits;
    entry["t"] = expected_t(output.cost->gates);
    for (const frontend::Rival& rival : output.rivals) entry["rivals"].push_back(rival_json(rival));
  }
  return json;
}

Json to_json(const VerifyReport& report) {
  constexpr std::array kVerdicts{"passed", "failed", "undecided"};
  Json json{{"passed", report.passed()}, {"checks", Json::array()}, {"notes", report.notes}};
  for (const Check& check : report.checks) {
    Json& entry =
        json["checks"].emplace_back(Json{{"circuit", check.circuit},
                                         {"stage", check.stage},
                                         {"verdict", kVerdicts[ir::index(check.verdict)]}});
    if (!check.cause.empty()) entry["cause"] = check.cause;
    if (!check.finding) continue;
    entry["measured"] = check.finding->measured;
    entry["budget"] = check.finding->budget;
    entry["shots"] = check.finding->shots;
    entry["misses"] = check.finding->misses;
  }
  return json;
}

std::string dump(const Json& json) {
  std::string text;
  append_json(json, 0, text);
  return text + '\n';
}

}  // namespace qlathe::driver
