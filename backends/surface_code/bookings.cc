#include "backends/surface_code/bookings.h"

namespace qlathe::backends::surface_code {

Bookings::Bookings(const FloorPlan& plan, std::span<const Tile> placement)
    : plan_(plan),
      placement_(placement),
      lanes_(plan),
      doors_(placement.size()),
      port_door_(plan.ground.size()) {
  for (std::size_t qubit = 0; qubit < placement.size(); ++qubit) {
    for (const Basis basis : {Basis::Z, Basis::X}) {
      const Tile stride = basis == Basis::Z ? plan.width : 1;
      for (const Tile tile : {placement[qubit] - stride, placement[qubit] + stride}) {
        if (plan.ground[tile] == Ground::Lane) doors_[qubit][basis].push_back(tile);
      }
    }
  }
  for (Tile tile = 0; tile < plan.ground.size(); ++tile) {
    if (plan.ground[tile] != Ground::Lane) continue;
    for (const Tile next : {tile - 1, tile + 1, tile - plan.width, tile + plan.width}) {
      if (plan.ground[next] == Ground::Port) port_door_[next] = tile;
    }
  }
}

void Bookings::start(std::size_t operations) {
  lanes_.clear();
  schedule_ = {};
  schedule_.actions.reserve(2 * operations);
}

bool Bookings::has_free_doors(Side side, Step step) const {
  return std::ranges::all_of(side, [&](Touch touch) {
    return std::ranges::any_of(doors(touch), [&](Tile door) { return lanes_.is_free(door, step); });
  });
}

Tile Bookings::near_tile(std::span<const Tile> tree, Tile place) const {
  constexpr std::size_t kSamples = 64;
  Tile nearest = tree.back();
  std::uint32_t least = plan_.distance(nearest, place);
  for (std::size_t i = 0; i < tree.size(); i += 1 + tree.size() / kSamples) {
    const std::uint32_t distance = plan_.distance(tree[i], place);
    if (distance >= least) continue;
    least = distance;
    nearest = tree[i];
  }
  return nearest;
}

bool Bookings::extend(Side side, Step step, std::vector<Tile>& tree) {
  if (side.empty()) return true;
  lanes_.begin(step);
  for (const Tile tile : tree) lanes_.add_goal(tile);
  return std::ranges::all_of(side, [&](Touch touch) {
    const Tile towards = lanes_.is_directed() ? near_tile(tree, placement_[touch.qubit]) : tree[0];
    return lanes_.connect(doors(touch), tree, towards).has_value();
  });
}

bool Bookings::grow(Tile root, Side side, Step step, std::vector<Tile>& tree) {
  tree.assign(1, root);
  return extend(side, step, tree);
}

void Bookings::toggle(const Action& action) {
  for (Step i = 0; i < action.steps; ++i) {
    lanes_.toggle(schedule_.tiles_of(action), action.start + i);
  }
}

void Bookings::book(std::uint32_t part, Step start, Step steps, std::span<const Tile> tiles,
                    Tile port) {
  schedule_.actions.push_back({operation_, part, start, steps, port,
                               static_cast<std::uint32_t>(schedule_.tiles.size()),
                               static_cast<std::uint32_t>(tiles.size())});
  schedule_.tiles.insert(schedule_.tiles.end(), tiles.begin(), tiles.end());
  toggle(schedule_.actions.back());
}

void Bookings::cancel_last() {
  toggle(schedule_.actions.back());
  schedule_.tiles.resize(schedule_.actions.back().first_tile);
  schedule_.actions.pop_back();
}

void Bookings::take_port(Tile port, Step start, Step end) {
  for (Step step = start; step < end; ++step) lanes_.toggle({&port, 1}, step);
  last_until(end);
}

std::optional<Tile> Bookings::merge_with_port(std::uint32_t part, Side side, Step step,
                                              std::span<const Tile> ports) {
  if (!has_free_doors(side, step)) return std::nullopt;
  const Touch touch = side[0];
  lanes_.begin(step);
  std::optional<Tile> nearest;
  const auto way = [&](Tile door) { return plan_.distance(door, placement_[touch.qubit]); };
  for (const Tile port : ports) {
    const Tile door = port_door_[port];
    if (!lanes_.is_free(door, step)) continue;
    lanes_.add_goal(door);
    if (!nearest || (lanes_.is_directed() && way(door) < way(*nearest))) nearest = door;
  }
  if (!nearest) return nearest;
  tree_.clear();
  const std::optional<Tile> door = lanes_.connect(doors(touch), tree_, *nearest);
  if (!door) return door;
  tree_.push_back(*door);
  if (!extend(side.subspan(1), step, tree_)) return std::nullopt;
  const Tile port = *std::ranges::find(ports, *door, [&](Tile p) { return port_door_[p]; });
  book(part, step, 1, tree_, port);
  return port;
}

bool Bookings::merge_between(std::uint32_t part, Side side, Step start, Step end,
                             std::vector<Tile>& ports) {
  for (; start < end; ++start) {
    if (const std::optional<Tile> port = merge_with_port(part, side, start, ports)) {
      return std::erase(ports, *port);
    }
  }
  return false;
}

}  // namespace qlathe::backends::surface_code
