#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frontend/qla/program.h"

namespace qlathe::frontend {

/// How far a loop has come. One that reports a loss is a training.
struct Progress {
  std::string name;
  std::uint64_t done = 0;
  std::uint64_t steps = 0;
  std::optional<double> loss;
};

/// A real array, by rows.
struct SavedArray {
  std::vector<std::size_t> shape;
  std::vector<double> values;
};
using SavedState = std::vector<SavedArray>;

/// A host that also follows loops, and keeps their state. With any other host, `progress` and
/// `checkpoint` do nothing.
class TrainingHost : public Host {
 public:
  virtual void progress(const Progress& progress) = 0;
  /// What an earlier run left under this name.
  virtual std::optional<SavedState> restore(const std::string& name) = 0;
  virtual void save(const std::string& name, SavedState state) = 0;
  /// Whether the readout that it has just answered may be recorded without its operand. Those of a
  /// long training would fill the memory.
  virtual bool is_done_with_readout() const { return false; }
};

}  // namespace qlathe::frontend
