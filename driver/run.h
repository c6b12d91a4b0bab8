#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "driver/count.h"
#include "frontend/qla/training_host.h"

namespace qlathe::driver {

struct ExportResult {
  CircuitCost cost;
  double budget = 0;
  std::optional<double> measured_error;  ///< Absent if the circuit is too large to simulate.
};

struct OutputResult {
  std::string name;
  /// An entry of a Quantity is NaN where it was too dear to work out.
  std::variant<frontend::Quantity, std::string, ExportResult> result;
  std::vector<frontend::Rival> rivals;
  std::optional<Cost> cost;  ///< Of all its circuits, if it has rivals to be compared with.
};

struct RunReport {
  std::vector<OutputResult> outputs;
  /// What was and was not checked.
  std::vector<std::string> notes;
  std::vector<std::filesystem::path> files_read;
};

struct RunOptions {
  /// Where trainings keep their state, and resume from. Empty for nowhere.
  std::filesystem::path checkpoint;
  std::function<void(const frontend::Progress&)> progress;
};

/// Compiles each circuit of a .qla program as it is reached, and simulates its gates.
RunReport run_program(const Source& program, const Settings& settings,
                      const RunOptions& options = {});

/// Lowers a goal that has no circuit yet, or whose last pass the settings name.
ir::Module with_gates(ir::Module module, const Settings& settings);

/// Whether it states an accuracy for its result, as a compiled readout does.
bool is_algorithm(const ir::Module& module);

/// Draws one result from a compiled algorithm that was read back from a file.
RunReport run_algorithm(const ir::Module& module, const Settings& settings);

/// Empty if every function was tried on all of its inputs.
std::vector<std::string> sampling_notes(const std::vector<std::string>& sampled_functions);

}  // namespace qlathe::driver
