#include "driver/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <unordered_map>

#include "driver/host.h"
#include "driver/shapes.h"
#include "ir/encoding.h"
#include "ir/figures.h"
#include "support/files.h"

namespace qlathe::driver {
namespace {

/// A loop computes new promises at each turn, and so many notes would bury the rest.
constexpr std::size_t kMostNotingCircuits = 4;

std::vector<std::string> promise_notes(const ir::Goal& goal) {
  std::vector<std::string> notes;
  for (const ir::EncodingRef& encoding : ir::post_order(ir::goal_operand(goal))) {
    for (const auto& [claim, provenance] : ir::promises_of(*encoding)) {
      if (provenance == ir::Provenance::Declared) continue;
      notes.push_back(claim + (provenance == ir::Provenance::Computed
                                   ? " was computed classically"
                                   : " is declared, and was not checked"));
    }
  }
  return notes;
}

/// By request.
std::vector<std::optional<std::size_t>> repeated_shapes(const frontend::Evaluation& evaluation,
                                                        const Settings& settings) {
  Shapes shapes(settings);
  std::vector<std::optional<std::size_t>> found;
  for (const frontend::Request& request : evaluation.requests) {
    const auto* readout = std::get_if<ir::Estimate>(&request.goal);
    found.push_back(readout ? shapes.see(*readout) : std::nullopt);
  }
  return found;
}

std::vector<Training> trainings_of(const frontend::Evaluation& evaluation,
                                   const std::vector<Loop>& loops) {
  std::unordered_map<std::uint64_t, std::size_t> after;
  for (std::size_t i = 0; i < evaluation.requests.size(); ++i) {
    after[evaluation.requests[i].key] = i + 1;
  }
  std::vector<Training> trainings;
  for (const Loop& loop : loops) {
    if (!loop.has_loss || loop.ends.size() < 2) continue;
    Training& training = trainings.emplace_back(Training{loop.name});
    for (const std::optional<std::uint64_t> key : loop.ends) {
      training.edges.push_back(key ? after.at(*key) : 0);
    }
  }
  return trainings;
}

}  // namespace

std::vector<std::string> notes_of(const frontend::Evaluation& evaluation) {
  std::vector<bool> needed(evaluation.requests.size());
  for (const frontend::Output& output : evaluation.outputs) {
    for (const std::size_t id : output.requests) needed[id] = true;
  }
  std::vector<std::string> notes = evaluation.notes;
  std::set<std::string> listed(notes.begin(), notes.end());
  std::map<std::string, std::size_t> noting_circuits;
  for (std::size_t id = 0; id < needed.size(); ++id) {
    const frontend::Request& request = evaluation.requests[id];
    if (!needed[id] || !ir::goal_operand(request.goal)) continue;
    std::vector<std::string> own = promise_notes(request.goal);
    std::erase_if(own, [&](const std::string& note) { return listed.contains(note); });
    if (own.empty()) continue;
    const std::string place = fmt::format("{}:{}", request.place.file, request.place.line);
    if (++noting_circuits[place] > kMostNotingCircuits) {
      own = {
          fmt::format("later circuits of {} have promises that were computed or not checked, "
                      "and are not listed",
                      place)};
    }
    for (std::string& note : own) {
      if (listed.insert(note).second) notes.push_back(std::move(note));
    }
  }
  return notes;
}

Job job_of(const frontend::Evaluation& evaluation, const Settings& settings) {
  Job job{.notes = notes_of(evaluation), .files_read = evaluation.files_read};
  const std::vector<std::optional<std::size_t>> shapes = repeated_shapes(evaluation, settings);
  std::set<std::size_t> seen;
  std::set<std::string> names;
  for (const frontend::Output& output : evaluation.outputs) names.insert(output.name);
  for (const frontend::Output& output : evaluation.outputs) {
    const bool exported = std::holds_alternative<std::monostate>(output.result);
    for (const frontend::Rival& rival : output.rivals) job.rivals.push_back({output.name, rival});
    std::size_t part = 0;
    for (const std::size_t id : output.requests) {
      const bool is_answer =
          exported ? id == output.requests.front() : id == output.requests.back() && output.affine;
      // An output that is one circuit keeps that circuit, even if an earlier output read it too.
      if (!seen.insert(id).second && !(is_answer && exported)) continue;
      const frontend::Request& request = evaluation.requests[id];
      Circuit& circuit = job.circuits.emplace_back(Circuit{{}, request.place, shapes[id], {id}});
      ir::Module& module = circuit.module;
      module.name = output.name;
      module.goal = request.goal;
      if (!is_answer && output.requests.size() > 1) {
        do module.name = fmt::format("{}_{}", output.name, part++);
        while (!names.insert(module.name).second);
      }
      if (auto* readout = std::get_if<ir::Estimate>(&module.goal); readout && is_answer) {
        readout->scale = output.affine->scale;
        readout->offset = output.affine->offset;
      } else if (readout && readout->real_part_only && output.requests.size() == 1) {
        // The output is some other function of what it reports.
        do module.name += "_readout";
        while (!names.insert(module.name).second);
      }
    }
  }
  return job;
}

Job merge_repeats(Job job) {
  std::vector<Circuit> kept;
  std::map<std::size_t, std::size_t> by_shape;
  for (Circuit& circuit : job.circuits) {
    const std::size_t first = circuit.shape
                                  ? by_shape.try_emplace(*circuit.shape, kept.size()).first->second
                                  : kept.size();
    if (first == kept.size()) {
      kept.push_back(std::move(circuit));
    } else {
      std::ranges::copy(circuit.requests, std::back_inserter(kept[first].requests));
    }
  }
  if (const std::size_t merged = job.circuits.size() - kept.size(); merged > 0) {
    job.notes.push_back(fmt::format(
        "{} of the {} circuits differ from another only in a table of angles, and that one stands "
        "for them",
        merged, job.circuits.size()));
  }
  job.circuits = std::move(kept);
  return job;
}

Job load(const Source& source, const Settings& settings) {
  if (source.language != Language::Qla) {
    const ReadLog log;
    ReadLog::note(source.path);
    return {.circuits = {{read_circuit(source, settings)}}, .files_read = log.files()};
  }
  ReferenceHost host(settings.options);
  const frontend::Evaluation evaluation = evaluate(source, settings, host);
  Job job = job_of(evaluation, settings);
  job.trainings = trainings_of(evaluation, host.loops());
  if (std::ranges::any_of(evaluation.requests, &frontend::Request::steers)) {
    job.notes.emplace_back(
        "a readout steers this program; its classical reference value was used in its place");
  }
  return job;
}

std::uint64_t runs_of(const Circuit& circuit, const ir::Module& module) {
  const std::uint64_t repetitions = ir::repetitions_of(module);
  if (repetitions > std::numeric_limits<std::uint64_t>::max() / circuit.instances()) {
    throw InputError("this circuit would have to run more than 2**64 times",
                     "amplify the vector before sampling it, or allow a greater depth",
                     circuit.place);
  }
  return repetitions * circuit.instances();
}

void require_a_circuit(const Job& job) {
  if (!job.circuits.empty()) return;
  throw InputError("this program has no circuit",
                   "output a readout such as estimate(...), or a circuit(...)");
}

const Circuit& only_circuit(const Job& job) {
  require_a_circuit(job);
  if (job.circuits.size() == 1) return job.circuits.front();
  std::vector<std::string> names;
  names.reserve(job.circuits.size());
  for (const Circuit& circuit : job.circuits) names.push_back(circuit.module.name);
  if (constexpr std::size_t kNamesShown = 12; names.size() > kNamesShown) {
    names.resize(kNamesShown);
    names.back() = "...";
  }
  throw InputError(
      fmt::format("this program has {} circuits: {}", job.circuits.size(), fmt::join(names, ", ")),
      "pick an output with --output NAME; 'compile' also takes -o FOLDER/, for a file for each");
}

ir::Module lower(const Circuit& circuit, const Settings& settings, const PassObserver& observe) {
  try {
    return circuit.shape ? lower_repeat(circuit.module, settings, observe)
                         : lower(circuit.module, settings, observe);
  } catch (Error& error) {
    if (circuit.place) error.locate(*circuit.place);
    throw;
  }
}

}  // namespace qlathe::driver
