#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "runtime/dense/operator.h"
#include "runtime/dense/precision.h"

/// The SIMD loops, dispatched at run time. Amplitudes lie in blocks of one vector of real parts and
/// one of imaginary parts, so the lowest qubits of an index pick a lane and the others a block.
namespace qlathe::runtime::dense {

/// A line of the cache, and the longest vector.
constexpr std::size_t kLineBytes = 64;
constexpr int kMaxLaneQubits = 4;

/// How many qubits pick a lane on this CPU.
int lane_qubits(Precision precision);

/// Where the byte at this offset lies in a tile that has a gap of one block after every 4 KiB.
/// Without gaps, the blocks of one operator would compete for a single set of the level 1 cache.
constexpr std::size_t kBytesBetweenGaps = 4096;
constexpr std::size_t with_gaps(std::size_t offset) {
  return offset + offset / kBytesBetweenGaps * 2 * kLineBytes;
}

/// Beside those on lanes, a kernel takes this many shears: two rounds of as many as fit registers.
constexpr int kMaxShears = 2 * kMaxTargets;

/// Asks memory for the next tile a little at a time, in step with the arithmetic on this one.
struct Lookahead {
  const std::byte* tile = nullptr;
  Mask lines = 0;  ///< Its subsets are the offsets of the cache lines.
  /// One line is fetched for each time that this many bytes are worked on.
  std::int64_t period = std::numeric_limits<std::int64_t>::max();
  std::int64_t worked = 0;
  Mask next = 0;

  [[gnu::always_inline]] void advance(std::int64_t bytes) {
    for (worked += bytes; worked >= period; worked -= period) {
      __builtin_prefetch(tile + next, 0, 2);
      next = next_subset(next, lines);
    }
  }
};

/// An operator, placed in a tile. Apart from `lane_targets`, masks are offsets in bytes.
struct Kernel {
  Precision precision = Precision::Double;
  Mask lane_targets = 0;
  Mask targets = 0;
  Mask selects = 0;
  Mask others = 0;
  bool has_gaps = false;
  /// If so, the targets are sheared by these tangents, the lanes' first, after a diagonal.
  bool is_sheared = false;
  std::array<double, kMaxLaneQubits + kMaxShears> tangents{};

  std::size_t place(Mask offset) const { return has_gaps ? with_gaps(offset) : offset; }
  /// How often it goes over each amplitude.
  int rounds() const { return std::popcount(targets) > kMaxTargets ? 2 : 1; }
};

/// For each subset of `selects`, `weights` has a block for each output block, each input block and
/// each subset of `lane_targets` by which the input's lanes are exchanged. `is_identity` has a
/// flag. A sheared kernel has one block of weights for each input block, and no flags.
void run_kernel(const Kernel& kernel, const std::byte* weights, const char* is_identity,
                std::byte* tile, Lookahead& lookahead);

/// The start must be aligned to a vector, and the size a whole number of them.
double sum_of_squares(Precision precision, std::span<const std::byte> values);

}  // namespace qlathe::runtime::dense
