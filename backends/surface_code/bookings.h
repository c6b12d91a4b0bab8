#pragma once

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "backends/surface_code/lanes.h"
#include "backends/surface_code/schedule.h"

namespace qlathe::backends::surface_code {

/// The schedule of a stretch as it is written: finds routes between patches and ports in a given
/// step, and reserves their tiles. It knows nothing of what an operation must wait for.
class Bookings {
 public:
  using Side = std::span<const Touch>;

  Bookings(const FloorPlan& plan, std::span<const Tile> placement);

  /// Empties the floor, for a stretch of so many operations.
  void start(std::size_t operations);
  /// What is booked from now on belongs to this one.
  void begin_operation(std::uint32_t operation) { operation_ = operation; }
  void last_until(Step end) { schedule_.steps = std::max(schedule_.steps, end); }
  /// No earlier step will be asked about.
  void forget_before(Step step) { lanes_.forget_before(step); }
  const Schedule& schedule() const { return schedule_; }
  Schedule finish() { return std::move(schedule_); }

  /// The lanes at the touched boundaries of a patch.
  std::span<const Tile> doors(Touch touch) const {
    const auto& tiles = doors_[touch.qubit][touch.basis];
    return {tiles.data(), tiles.size()};
  }
  bool is_free(Tile tile, Step start, Step steps = 1) const {
    for (Step step = start; step < start + steps; ++step) {
      if (!lanes_.is_free(tile, step)) return false;
    }
    return true;
  }
  bool has_free_doors(Side side, Step step) const;
  /// Makes `tree` a tree of free lanes from `root` to every touch, if there is one.
  bool grow(Tile root, Side side, Step step, std::vector<Tile>& tree);

  void book(std::uint32_t part, Step start, Step steps, std::span<const Tile> tiles,
            Tile port = kNothing);
  void cancel_last();
  void take_port(Tile port, Step start, Step end);
  /// Books a merge in this step with the nearest of the ports, and returns that port.
  std::optional<Tile> merge_with_port(std::uint32_t part, Side side, Step step,
                                      std::span<const Tile> ports);
  /// Books a merge with one of the ports before the step `end`, and takes that port off the list.
  bool merge_between(std::uint32_t part, Side side, Step start, Step end, std::vector<Tile>& ports);

 private:
  void toggle(const Action& action);
  /// The nearest of its last tile and a sample of the others.
  Tile near_tile(std::span<const Tile> tree, Tile place) const;
  /// Grows the tree to every touch, one path at a time.
  bool extend(Side side, Step step, std::vector<Tile>& tree);

  const FloorPlan& plan_;
  std::span<const Tile> placement_;
  Lanes lanes_;
  std::vector<ByBasis<boost::container::static_vector<Tile, 2>>> doors_;
  std::vector<Tile> port_door_;
  std::vector<Tile> tree_;
  Schedule schedule_;
  std::uint32_t operation_ = 0;
};

}  // namespace qlathe::backends::surface_code
