#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backends/surface_code/floor_plan.h"
#include "backends/surface_code/waves.h"

namespace qlathe::backends::surface_code {

/// Which tiles are taken in which step, and shortest routes through the lanes that are free.
class Lanes {
 public:
  explicit Lanes(const FloorPlan& plan);
  ~Lanes();
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;

  bool is_free(Tile tile, std::uint32_t step) const {
    const std::size_t word = (step - first_step_) * words_ + tile / 64;
    return word >= taken_.size() || !(taken_[word] >> tile % 64 & 1);
  }
  /// Takes the free tiles, and frees the taken ones. Throws TooLarge past 1 GiB of records.
  void toggle(std::span<const Tile> tiles, std::uint32_t step) {
    std::uint64_t* taken = taken_in(step);
    for (const Tile tile : tiles) taken[tile / 64] ^= std::uint64_t{1} << tile % 64;
  }
  void clear() {
    taken_.clear();
    first_step_ = 0;
  }
  /// No earlier step will be asked about, until clear().
  void forget_before(std::uint32_t step);

  /// Starts a tree in this step, with no goals yet.
  void begin(std::uint32_t step);
  void add_goal(Tile tile) { add_tile(goals_.data(), tile); }
  /// Finds a free path from one of `doors` to a goal, and returns that goal. The path's other tiles
  /// are appended to `tiles`, and become goals. It is a shortest path, except that on a very large
  /// floor the search heads `towards` a goal, and may miss a path that is a long way round.
  std::optional<Tile> connect(std::span<const Tile> doors, std::vector<Tile>& tiles, Tile towards);
  /// Whether connect() heeds `towards`.
  bool is_directed() const { return search_ != nullptr; }

 private:
  class Search;

  std::uint64_t* taken_in(std::uint32_t step) {
    const std::size_t first = (step - first_step_) * words_;
    if (first >= taken_.size()) extend_to(first + words_);
    return &taken_[first];
  }
  void extend_to(std::size_t words);

  std::size_t words_;
  Waves waves_;
  std::unique_ptr<Search> search_;  ///< Only for a floor that is too large for waves.
  std::vector<std::uint64_t> taken_;
  std::vector<std::uint64_t> goals_;
  std::vector<Tile> doors_;
  std::uint32_t step_ = 0;
  std::uint32_t first_step_ = 0;
};

}  // namespace qlathe::backends::surface_code
