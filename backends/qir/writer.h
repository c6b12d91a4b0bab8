#pragma once

#include <cstdint>
#include <ostream>

#include "ir/module.h"

namespace qlathe::backends {

/// How many operations unrolling may add to a circuit so that it fits the base profile.
constexpr std::uint64_t kMaxBaseProfileGrowth = 1'000'000;

struct QirOptions {
  bool bitcode = false;
  /// No functions and no counted loops, even where the profile must be adaptive.
  bool flat = false;
  /// The whole file is held in memory, at up to 350 bytes an operation.
  std::uint64_t max_flat_operations = 5'000'000;
};

/// Writes a verified module as QIR 2: in the base profile if it fits, and else in the adaptive one.
/// Throws InputError, before writing anything, if it is not fully lowered or too large to be flat.
void write_qir(const ir::Module& module, const QirOptions& options, std::ostream& stream);

}  // namespace qlathe::backends
