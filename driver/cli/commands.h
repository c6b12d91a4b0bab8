#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "driver/compile.h"
#include "driver/estimate_request.h"
#include "driver/run_circuit.h"
#include "driver/settings.h"
#include "driver/sweep/workers.h"
#include "runtime/equivalence/equivalence.h"

namespace qlathe::driver::cli {

/// What a program that embeds the command line may give it, in place of files and threads.
struct Caller {
  std::map<std::filesystem::path, std::string> texts;  ///< For FILE and OTHER, by those names.
  frontend::DataParameters data;
  sweep::Workers workers;
};

struct SweepRequest {
  std::vector<std::string> axes;
  std::filesystem::path plot;
  bool estimate = false;
  std::optional<std::size_t> point;  ///< Measure this one alone, for a caller's worker.
  std::string flags;                 ///< Those that bear on the figures.
};

/// Everything on the command line.
struct Arguments {
  std::filesystem::path file;
  std::filesystem::path other_file;
  Settings settings;
  bool json = false;
  Destination destination;
  bool per_pass = false;
  std::vector<std::string> passes;
  SimulationRequest simulation;
  std::filesystem::path checkpoint;
  std::vector<std::string> saved;  ///< Each is NAME=FILE.
  runtime::EquivalenceOptions comparison;
  EstimateRequest estimate;
  bool no_run = false;
  bool no_layout = false;
  std::optional<double> run_seconds;
  SweepRequest sweep;
  Caller caller;

  Source source(const std::filesystem::path& path) const;
};

// Each prints its result on `out` and remarks on `err`, or throws Error.
void compile_command(const Arguments& arguments, std::ostream& out, std::ostream& err);
void count_command(const Arguments& arguments, std::ostream& out, std::ostream& err);
void estimate_command(const Arguments& arguments, std::ostream& out, std::ostream& err);
void opt_command(const Arguments& arguments, std::ostream& out, std::ostream& err);
void report_command(const Arguments& arguments, std::ostream& out, std::ostream& err);
void sweep_command(const Arguments& arguments, std::ostream& out, std::ostream& err);
void verify_command(const Arguments& arguments, std::ostream& out, std::ostream& err);
void run_command(const Arguments& arguments, std::ostream& out, std::ostream& err);
/// What `run` does with a plain circuit.
void run_circuit_command(ir::Module module, const Arguments& arguments, std::ostream& out,
                         std::ostream& err);
/// What `verify` does with two plain circuits.
void compare_circuits_command(const Source& first, const Arguments& arguments, std::ostream& out,
                              std::ostream& err);

/// Runs the command line `words`, without the program's name, and returns the exit status.
int run_command_line(std::vector<std::string> words, std::ostream& out, std::ostream& err,
                     const Caller& caller = {});

}  // namespace qlathe::driver::cli
