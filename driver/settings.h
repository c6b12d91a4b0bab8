#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "frontend/qla/program.h"
#include "passes/pass.h"

namespace qlathe::driver {

/// What the flags that all commands share have asked for.
struct Settings {
  std::map<std::string, std::string> parameters;  ///< From --set, as typed.
  frontend::DataParameters data;
  std::optional<std::string> only_output;
  passes::Options options;
  /// Whether options.error was asked for, rather than left at its default.
  bool error_given = false;
  /// Likewise for options.level.
  bool level_given = false;
  std::optional<std::uint64_t> max_qubits;
  /// The last pass to run.
  std::optional<std::string> after;
  /// One gate at a time: in a written file, or in the simulator.
  bool flat = false;
  std::optional<std::uint64_t> max_flat_operations;  ///< Each format has its own default.
  /// Also run the classical rivals that the program offers.
  bool classical = false;
  std::uint64_t seed = 0;
  std::optional<std::size_t> max_memory;  ///< For one simulated state.
};

}  // namespace qlathe::driver
