#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backends/surface_code/floor_plan.h"

namespace qlathe::backends::surface_code {

using Step = std::uint32_t;
using Round = std::uint64_t;

/// Each factory has a state at its port when a stretch starts, and has the next a period after one
/// is taken. A stretch does not end before the states that it took are replaced. The store likewise
/// serves one Move in each period. Periods are in steps.
struct Timing {
  std::uint32_t reaction = 0;  ///< In rounds.
  std::uint32_t t_period = 1;
  std::uint32_t ccz_period = 1;
  std::uint32_t step_rounds = 1;
  std::uint32_t store_period = 1;
  auto operator<=>(const Timing&) const = default;
};

/// A CCZ state waits at its ports entangled with a pair of patches for each CZ correction that it
/// may need: two for an And, and three for a Toffoli. The bases in which these are measured choose
/// the corrections, so none touches the circuit's patches. After Gidney and Fowler,
/// arXiv:1905.08916. A pair at two ports of its own likewise chooses a conditional CNOT or CZ.
/// These are one pair with its lanes, and the time to entangle it anew.
constexpr std::uint32_t kChoiceTiles = 4;
constexpr std::uint32_t kChoiceSteps = 2;
/// A merge with a spare tile, then a measurement of that tile in the Y basis.
constexpr std::uint32_t kSSteps = 2;
/// Source: Litinski, arXiv:1808.02892.
constexpr std::uint32_t kRotationSteps = 3;

/// One use of the floor. Controlled, And and Toffoli have one for each side; those of a Controlled
/// meet one ancilla in adjacent steps, or else the ports of a pair. S has its merge and its
/// measurement. Pauli and Join have none.
struct Action {
  std::uint32_t operation = 0;
  std::uint32_t part = 0;
  std::uint32_t start = 0;
  std::uint32_t steps = 0;
  Tile port = kNothing;
  std::uint32_t first_tile = 0;
  std::uint32_t tile_count = 0;
};

struct Schedule {
  std::uint32_t steps = 0;
  std::vector<Action> actions;
  std::vector<Tile> tiles;

  std::span<const Tile> tiles_of(const Action& action) const {
    return std::span(tiles).subspan(action.first_tile, action.tile_count);
  }
};

/// A list scheduler: takes the operation with the longest chain after it, and gives it the first
/// steps in which a route is free. The plan must have a factory for each kind of state in use.
std::vector<Schedule> route(const Program& program, const FloorPlan& plan,
                            std::span<const Tile> placement, const Timing& timing);

}  // namespace qlathe::backends::surface_code
