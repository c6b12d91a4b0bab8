#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "driver/outputs.h"
#include "driver/run.h"

namespace qlathe::driver::cli {

/// The files that `run --save` writes. They are opened first, so that a bad path is refused before
/// the program runs.
class SavedOutputs {
 public:
  /// Each request is NAME=FILE.
  explicit SavedOutputs(const std::vector<std::string>& requests);

  /// Throws InputError, and writes nothing, unless each name is that of a string, and no file is
  /// one that the program read.
  void write(const RunReport& report);

 private:
  struct Target {
    std::string name;
    std::ostream* stream;
  };
  OutputFiles files_;
  std::vector<Target> targets_;
};

}  // namespace qlathe::driver::cli
