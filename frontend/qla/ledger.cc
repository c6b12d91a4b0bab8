#include "frontend/qla/ledger.h"

#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <memory>
#include <set>
#include <utility>

#include "frontend/qla/training_host.h"

namespace qlathe::frontend::qla {

// The output function of SplitMix64.
std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  std::uint64_t z = hash + (word + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

std::size_t Ledger::add_request(ir::Goal goal, const CallSite& site) {
  if (evaluation_.requests.size() == kMaxRequests) {
    throw InputError(
        fmt::format("the program asks for more than the limit of {} circuits", kMaxRequests),
        "check that every loop ends, or take fewer readouts");
  }
  const std::uint64_t key = mix(site.path_hash, visits_[site.path_hash]++);
  evaluation_.requests.push_back({std::move(goal), site.location.place(), key});
  return evaluation_.requests.size() - 1;
}

Number Ledger::estimate(const ir::Estimate& readout, const CallSite& site) {
  const std::size_t request = add_request(readout, site);
  const Reading reading = host_.estimate(readout, evaluation_.requests.back().key);
  if (const auto* host = dynamic_cast<TrainingHost*>(&host_);
      host && host->is_done_with_readout()) {
    std::get<ir::Estimate>(evaluation_.requests[request].goal).operand = nullptr;
  }
  Uncertainty uncertainty{reading.reference, readout.within, RequestSet(request)};
  if (!readout.real_part_only) {
    return {reading.value, Kind::Complex, make_metered(std::move(uncertainty))};
  }
  uncertainty.reference.imag(0);
  uncertainty.affine.emplace();
  return {reading.value.real(), Kind::Real, make_metered(std::move(uncertainty))};
}

Array Ledger::estimate_all(const ir::Estimate& readout, const CallSite& site) {
  const std::size_t request = add_request(readout, site);
  const std::vector<Reading> readings =
      host_.estimate_all(readout, evaluation_.requests.back().key);
  return generate({readings.size()}, [&](std::size_t i) {
    const auto kept = [&](Complex z) { return readout.real_part_only ? z.real() : z; };
    return Number{kept(readings[i].value), readout.real_part_only ? Kind::Real : Kind::Complex,
                  make_metered(Uncertainty{kept(readings[i].reference), readout.within,
                                           RequestSet(request)})};
  });
}

Array Ledger::sample(const ir::Sample& draws, const CallSite& site) {
  spend(kStep * checked_size({draws.shots}));
  const std::size_t request = add_request(draws, site);
  const std::vector<Reading> readings = host_.sample(draws, evaluation_.requests.back().key);
  return generate({draws.shots}, [&](std::size_t i) {
    return Number{readings[i].value, Kind::Real,
                  make_metered(Uncertainty{readings[i].reference, 0, RequestSet(request)})};
  });
}

void Ledger::note(const std::string& text) {
  if (noted_.contains(text)) return;
  // A loop makes a promise at each turn: "NAME = VALUE was computed classically".
  constexpr std::size_t kMostValuesListed = 4;
  const std::size_t equals = text.find(" = ");
  const std::size_t after = equals == std::string::npos ? equals : text.find(' ', equals + 3);
  if (after != std::string::npos) {
    const std::string general = text.substr(0, equals) + text.substr(after);
    if (++values_noted_[general] > kMostValuesListed) return note("each later " + general);
  }
  spend(100 * kStep + 8 * text.size());  // Notes are kept to the end.
  noted_.insert(text);
  evaluation_.notes.push_back(text);
}

Circuit Ledger::circuit(const ir::Export& goal, const CallSite& site) {
  return {add_request(goal, site)};
}

Number Ledger::settle(const Number& number) {
  if (number.uncertainty) steering_.merge(number.uncertainty->sources);
  return {number.value, number.kind};
}

Value Ledger::settle(const Value& value) {
  if (const auto* number = std::get_if<Number>(&value)) return settle(*number);
  if (const auto* list = std::get_if<ListRef>(&value)) {
    Values items;
    items.reserve((*list)->items.size());
    spend(kStep * (*list)->items.size());
    for (const Value& item : (*list)->items) items.push_back(settle(item));
    return make_list(std::move(items));
  }
  const auto* array = std::get_if<ArrayRef>(&value);
  if (array == nullptr || (*array)->is_exact()) return value;
  return from_array(
      generate((*array)->shape(), [&](std::size_t i) { return settle((*array)->at(i)); }));
}

Quantity Ledger::quantity(const Array& array, RequestSet& sources) const {
  if (array.size() > kMaxOutputEntries) {
    throw InputError(fmt::format("an output of shape {} is past the limit of {} entries",
                                 to_string(array.shape()), kMaxOutputEntries),
                     "output a part of it");
  }
  spend(kStep * array.size());
  Quantity result{array.shape(), {array.values().begin(), array.values().end()}};
  result.real = array.kind() != Kind::Complex;
  // Distinct uncertainties that have one owner have one radius, which bounds their 2-norm.
  std::set<UncertaintyRef, std::owner_less<>> owners;
  std::set<const Uncertainty*> seen;
  for (std::size_t i = 0; i < array.size(); ++i) {
    const Number entry = array.at(i);
    result.reference.push_back(entry.reference());
    if (!entry.uncertainty) continue;
    const bool repeated = !seen.insert(entry.uncertainty.get()).second;
    if (owners.insert(entry.uncertainty).second || repeated) {
      result.within = std::hypot(result.within, entry.radius());
    }
    sources.merge(entry.uncertainty->sources);
  }
  for (const std::size_t request : sources.ascending()) {  // The union bound.
    const ir::Goal& goal = evaluation_.requests[request].goal;
    const auto* draws = std::get_if<ir::Sample>(&goal);
    const double confidence = draws ? 1 - draws->error * static_cast<double>(draws->shots)
                                    : std::get<ir::Estimate>(goal).confidence;
    result.confidence = std::max(0.0, confidence - (1 - result.confidence));
  }
  return result;
}

void Ledger::output(const std::string& name, const Value& value) {
  Output output{name};
  RequestSet sources;
  if (const auto* circuit = std::get_if<Circuit>(&value)) {
    output.requests.push_back(circuit->request);
  } else if (is<TextRef>(value)) {
    output.result = to_text(value, name);
  } else if (is<Number>(value) || is_sequence(value)) {
    output.result = quantity(*to_array(value, "an output"), sources);
  } else {
    throw InputError(fmt::format("cannot output {}", describe(value)),
                     is<ir::EncodingRef>(value)
                         ? "measure it with estimate(..., within = 0.05), or export it with "
                           "circuit(..., error = 1e-3)"
                         : "output a number, an array, a string, a readout or a circuit");
  }
  const std::vector<std::size_t> own = sources.ascending();
  sources.merge(steering_);
  for (const std::size_t request : sources.ascending()) output.requests.push_back(request);
  spend(output.requests.size());
  const auto* number = std::get_if<Number>(&value);
  if (number != nullptr && own.size() == 1 && own.front() == output.requests.back()) {
    output.affine = number->uncertainty->affine;
  }
  output.rivals = std::exchange(rivals_, {});
  evaluation_.outputs.push_back(std::move(output));
}

void Ledger::rival(std::string name, const std::function<Value()>& method) {
  if (!run_rivals_) return;
  Rival rival{std::move(name)};
  queries_.reset();
  const Allowance own;
  const auto start = std::chrono::steady_clock::now();
  try {
    const Value answer = method();
    rival.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    rival.queries = queries_;
    RequestSet unused;
    rival.result = quantity(*to_array(answer, "a rival's answer"), unused);
  } catch (const InputError& error) {
    rival.result = error.what();
  }
  rivals_.push_back(std::move(rival));
}

Evaluation Ledger::finish() {
  for (const std::size_t request : steering_.ascending()) {
    evaluation_.requests[request].steers = true;
  }
  return std::move(evaluation_);
}

}  // namespace qlathe::frontend::qla
