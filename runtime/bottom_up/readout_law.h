#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "ir/module.h"
#include "runtime/bottom_up/simulation.h"

namespace qlathe::runtime {

/// What a readout's estimator reports, as a function of one number: the block of the scalar that it
/// queries, or the norm of the vector's. A draw takes microseconds.
///
/// The window and the queries are simulated once. That each walk is textbook phase estimation is a
/// hypothesis, which the caller must put to explains() before relying on it.
class ReadoutLaw {
 public:
  /// From the module as the pass 'estimation' leaves it. Absent if it has some other form.
  static std::optional<ReadoutLaw> of(const ir::Module& module, const ir::EncodingRef& subject);

  std::vector<ir::Value> sample(ir::Complex block, std::uint64_t seed) const;
  /// Whether the law gives each outcome of a shot the probability that the gates gave it, and turns
  /// the outcomes into the same results.
  bool explains(ir::Complex block, std::span<const WalkOutcome> outcomes,
                std::span<const ir::Value> results) const;

 private:
  struct Walk {
    std::vector<ir::Complex> window;
    ir::Complex first_overlap;  ///< Of the window's halves.
    unsigned bits = 0;
    unsigned dither_bits = 0;
    bool self_inverse = false;
    /// By the walk's argument: its query's block at a = 0, and the slopes in Re a and Im a.
    std::vector<std::array<ir::Complex, 3>> response;

    double turns(ir::Complex block, std::span<const ir::Value> arguments) const;
  };
  class Entry;

  static std::optional<Walk> read_walk(bottom_up::Context& context, ir::FunctionId id);
  template <class Choose>
  static WalkOutcome measure(const Walk& walk, double turns, Choose choose);

  ir::Module module_;
  std::map<ir::FunctionId, Walk> walks_;
};

}  // namespace qlathe::runtime
