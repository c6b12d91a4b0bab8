#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "driver/shapes.h"
#include "runtime/bottom_up/readout_law.h"

namespace qlathe::driver {

/// Simulates the repeats of one shape, which it compiles once.
///
/// For each, the gates of the scalar or vector that is read out run with that repeat's angles, and
/// the estimator's result is drawn from its ReadoutLaw. The first few repeats, and then ever fewer,
/// are instead compiled afresh and run in full. The law is used only while it explains those.
class RepeatedReadout {
 public:
  RepeatedReadout(const ir::Module& first, const Settings& settings,
                  runtime::bottom_up::Proofs& proofs);

  /// Absent if this repeat has to be run in full, and then shown to check().
  std::optional<frontend::Reading> draw(const ir::Estimate& repeat, std::uint64_t seed);
  /// Returns false if the shot refutes a law that has been drawn from.
  bool check(const ir::Estimate& repeat, const runtime::BottomUp& full,
             std::span<const ir::Value> results);

 private:
  struct AngleTable {
    ir::TableId id{};
    unsigned bits = 0;
  };

  bool find_subject(const ir::Module& compiled, const Settings& settings,
                    runtime::bottom_up::Proofs& proofs);
  /// A subject that has no gates yet means its `reference` value.
  ir::Complex block_of(const ir::Estimate& repeat, std::optional<ir::Complex> reference);

  std::optional<runtime::ReadoutLaw> law_;
  std::unique_ptr<runtime::BottomUp> simulation_;  ///< Null if the subject has no gates yet.
  std::vector<AngleTable> tables_;                 ///< In the order of tabled_parts().
  ir::FunctionId subject_{};
  double alpha_ = 1;
  std::uint64_t repeats_ = 0;
  bool drawn_ = false;
};

}  // namespace qlathe::driver
