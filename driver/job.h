#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "driver/pipeline.h"
#include "driver/source.h"
#include "frontend/qla/program.h"
#include "support/error.h"

namespace qlathe::driver {

/// One circuit that a source asks for, before any pass has run.
struct Circuit {
  ir::Module module;
  std::optional<Place> place;  ///< Of the readout or export in the program.
  /// Set for a readout that differs from an earlier one only in its angles: see driver/shapes.h.
  std::optional<std::size_t> shape;
  /// Which of the program's requests it stands for. Only merge_repeats() lists several.
  std::vector<std::size_t> requests;

  std::uint64_t instances() const { return requests.empty() ? 1 : requests.size(); }
};

struct Training {
  std::string name;
  /// Step k makes the requests from edges[k] up to edges[k + 1].
  std::vector<std::size_t> edges;
};

struct OutputRival {
  std::string output;
  frontend::Rival rival;
};

struct Job {
  std::vector<Circuit> circuits;
  /// What the user should know about how these circuits came to be.
  std::vector<std::string> notes;
  std::vector<std::filesystem::path> files_read;
  std::vector<Training> trainings;
  std::vector<OutputRival> rivals;
};

/// The circuits behind an evaluation's outputs, each named after the first output that needs it.
Job job_of(const frontend::Evaluation& evaluation, const Settings& settings);
/// That job's notes alone.
std::vector<std::string> notes_of(const frontend::Evaluation& evaluation);

/// Keeps the first circuit of each shape, to stand for all: their gates are the same.
Job merge_repeats(Job job);

/// Reads a source in any language. Reference values stand in for a program's readouts.
Job load(const Source& source, const Settings& settings);

/// How often the circuit runs in all, once lowered to `module`. Throws InputError past 2^64.
std::uint64_t runs_of(const Circuit& circuit, const ir::Module& module);

/// Throws InputError if the job has none.
void require_a_circuit(const Job& job);
/// Throws InputError unless it has exactly one.
const Circuit& only_circuit(const Job& job);

/// As for a module, with errors given the circuit's place.
ir::Module lower(const Circuit& circuit, const Settings& settings,
                 const PassObserver& observe = {});

}  // namespace qlathe::driver
