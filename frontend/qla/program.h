#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/goal.h"
#include "support/error.h"

namespace qlathe::frontend {

struct Reading {
  ir::Complex value;
  ir::Complex reference;
};

/// What the evaluator needs from the rest of the compiler. Errors thrown here get the place of the
/// call that caused them.
class Host {
 public:
  virtual ~Host() = default;
  /// Answers one readout. `key` depends on the place of the call and on how often that place has
  /// been reached, so it can seed the simulation whichever other outputs are evaluated.
  virtual Reading estimate(const ir::Estimate& readout, std::uint64_t key) = 0;
  /// The same for every entry of a column, one by one; or of a row, by gradient estimation.
  virtual std::vector<Reading> estimate_all(const ir::Estimate& readout, std::uint64_t key) = 0;
  /// Each draw, beside an ideal draw that is the same as often as their laws allow.
  virtual std::vector<Reading> sample(const ir::Sample& draws, std::uint64_t key) = 0;
  /// The matrix that an encoding stands for, from which promises about it are checked. Nothing if
  /// it is too dear to compute.
  virtual std::optional<numerics::Matrix> matrix(const ir::EncodingRef& encoding) = 0;
  /// About how many T gates the readout would take; infinite if it cannot be compiled.
  virtual double forecast(const ir::Estimate& readout) = 0;
};

/// One readout or `circuit` of the program.
struct Request {
  ir::Goal goal;
  Place place;
  std::uint64_t key = 0;  ///< As given to Host::estimate.
  bool steers = false;    ///< Its result decided a branch or went into a later circuit.
};

/// A number or array, which may depend on readouts. Entries are by rows.
struct Quantity {
  std::vector<std::size_t> shape;  ///< Empty for a scalar.
  std::vector<ir::Complex> value;
  std::vector<ir::Complex> reference;  ///< The same arithmetic on the readouts' references.
  bool real = true;
  double within = 0;  ///< Bounds |value - reference|; for an array, its 2-norm.
  double confidence = 1;
};

/// offset + scale * (the result of one readout).
struct AffineMap {
  double scale = 1;
  double offset = 0;
};

/// What a classical method made of the same question.
struct Rival {
  std::string name;
  std::variant<Quantity, std::string> result;  ///< Its answer, or why it has none.
  std::optional<double> queries;               ///< Entries of the data that it read or drew.
  double seconds = 0;
};

struct Output {
  std::string name;
  /// A quantity, a string, or (monostate) the exported circuit `requests.front()`.
  std::variant<std::monostate, Quantity, std::string> result;
  /// Ascending indices into Evaluation::requests: all that this output depends on, the readouts
  /// that steered the program before it included. An exported circuit comes first, out of order.
  std::vector<std::size_t> requests;
  /// Set if the output is a real affine function of its last request alone.
  std::optional<AffineMap> affine;
  std::vector<Rival> rivals;  ///< Those that ran since the output before it.
};

struct Evaluation {
  std::vector<Request> requests;
  std::vector<Output> outputs;
  std::vector<std::string> notes;                 ///< Promises that were computed, or not checked.
  std::vector<std::filesystem::path> files_read;  ///< The program, its imports and its data.
};

namespace data {
struct Dataset;
}
/// Arrays for parameters, from a caller that holds them in memory.
using DataParameters = std::map<std::string, std::shared_ptr<const data::Dataset>>;

struct Settings {
  std::map<std::string, std::string> parameters;  ///< From --set, as typed.
  std::optional<std::string> only_output;
  bool run_rivals = false;
  DataParameters data;
};

/// Runs the program in `source`. `path` names it in errors and anchors its relative paths.
Evaluation evaluate_program(const std::string& source, const std::filesystem::path& path,
                            const Settings& settings, Host& host);

/// Its `param`s by name, and whether the default of each is written as a string. Nothing is run.
std::map<std::string, bool> parameters_of(const std::string& source,
                                          const std::filesystem::path& path);

}  // namespace qlathe::frontend
