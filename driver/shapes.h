#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "driver/pipeline.h"
#include "passes/algebra/interner.h"

namespace qlathe::driver {

/// Picks out the repeats among a program's readouts: those that differ from an earlier one in the
/// angles of their gates, or in where a string of Z gates acts. It must be shown them all, in
/// order, so that every command picks the same ones.
class Shapes {
 public:
  explicit Shapes(const Settings& settings) : settings_(settings) {}

  /// For a repeat, a number that is the same for all that are alike.
  std::optional<std::size_t> see(const ir::Estimate& readout);

 private:
  struct PatternHash {
    std::size_t operator()(const std::vector<std::uint64_t>& pattern) const;
  };

  /// The simplified operand without its angles. Null if it has too many gates for a table.
  const ir::Encoding* skeleton_of(const ir::Estimate& readout);
  /// The same, but worked out only once for each angle_pattern() that decides it.
  const ir::Encoding* remembered_skeleton_of(const ir::Estimate& readout);

  const Settings& settings_;
  std::size_t readouts_ = 0;
  passes::Interner intern_;
  /// Null where the pattern does not decide it.
  std::unordered_map<std::vector<std::uint64_t>, const ir::Encoding*, PatternHash> skeletons_;
  std::size_t pattern_words_ = 0;
  std::map<std::tuple<const ir::Encoding*, double, double, bool>, std::size_t> shapes_;
};

/// As the pass 'algebra' leaves it.
ir::EncodingRef simplified_operand(const ir::Estimate& readout);

/// The encodings that have a table of angles in a repeat's circuit, in an order that only its shape
/// decides.
std::vector<ir::EncodingRef> tabled_parts(const ir::EncodingRef& operand);

/// As lower(), but with the angles of gates in tables. Repeats of one shape then get the same plan
/// and gates, and differ in those tables alone.
ir::Module lower_repeat(ir::Module module, const Settings& settings,
                        const PassObserver& observe = {});

}  // namespace qlathe::driver
