#include "backends/surface_code/lanes.h"

#include <algorithm>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <functional>

#include "support/error.h"

namespace qlathe::backends::surface_code {
namespace {

/// A wave costs as much as its whole width, so a long path on a larger floor is found faster alone.
constexpr std::size_t kMostTilesForWaves = 16'384;

using LaneGraph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property,
                                                     boost::no_property, boost::no_property, Tile>;

LaneGraph lane_graph(const FloorPlan& plan) {
  std::vector<std::pair<Tile, Tile>> edges;
  for (Tile tile = 0; tile < plan.ground.size(); ++tile) {
    if (plan.ground[tile] != Ground::Lane) continue;
    for (const Tile next : {tile - 1, tile + 1, tile - plan.width, tile + plan.width}) {
      if (plan.ground[next] == Ground::Lane) edges.emplace_back(tile, next);
    }
  }
  return {boost::edges_are_sorted, edges.begin(), edges.end(),
          static_cast<Tile>(plan.ground.size())};
}

}  // namespace

/// Greedy best-first search, which starts in constant time and stops at the first goal. Proving
/// that there is no path would flood the floor, so it gives up early, unless the step is wholly
/// free.
class Lanes::Search {
 public:
  Search(const FloorPlan& plan, const Lanes& lanes)
      : graph_(lane_graph(plan)),
        lanes_(lanes),
        seen_(plan.ground.size()),
        parent_(plan.ground.size()) {
    for (Tile tile = 0; tile < plan.ground.size(); ++tile) {
      points_.push_back({static_cast<int>(plan.x(tile)), static_cast<int>(plan.y(tile))});
    }
  }

  std::optional<Tile> run(std::span<const Tile> doors, Tile towards) {
    constexpr std::size_t kVisitsATile = 2;
    constexpr std::size_t kLeastVisits = 96;
    ++search_;
    queue_.clear();
    towards_ = towards;
    visits_left_ = kLeastVisits + kVisitsATile * gap(doors[0]);
    found_.reset();
    for (const Tile door : doors) parent_[door] = kNothing;
    boost::breadth_first_visit(
        graph_, doors.begin(), doors.end(), *this,
        boost::make_bfs_visitor(boost::record_predecessors(parent_.data(), boost::on_tree_edge())),
        Colours{taken().data(), seen_.data(), search_});
    return found_;
  }

  Tile parent(Tile tile) const { return parent_[tile]; }

  // The search's queue, which looks empty once a goal has entered it.
  void push(Tile tile) {
    queue_.push_back(gap(tile) << 32 | tile);
    std::ranges::push_heap(queue_, std::greater());
    if (!found_ && has_tile(lanes_.goals_.data(), tile)) found_ = tile;
  }
  Tile top() const { return static_cast<Tile>(queue_.front()); }
  void pop() {
    std::ranges::pop_heap(queue_, std::greater());
    queue_.pop_back();
    if (--visits_left_ == 0 && std::ranges::none_of(taken(), std::identity())) {
      visits_left_ = points_.size();
    }
  }
  bool empty() const { return found_ || queue_.empty() || visits_left_ == 0; }

 private:
  /// A tile that is taken looks visited.
  struct Colours {
    using key_type = Tile;
    using value_type = boost::default_color_type;
    using reference = value_type;
    using category = boost::read_write_property_map_tag;

    const std::uint64_t* taken;
    std::uint64_t* seen;
    std::uint64_t search;

    value_type at(Tile tile) const {
      return seen[tile] == search || has_tile(taken, tile) ? boost::black_color
                                                           : boost::white_color;
    }
    void visit(Tile tile) const { seen[tile] = search; }
    friend value_type get(Colours colours, Tile tile) { return colours.at(tile); }
    friend void put(Colours colours, Tile tile, value_type /*colour*/) { colours.visit(tile); }
  };

  std::span<const std::uint64_t> taken() const {
    return std::span(lanes_.taken_)
        .subspan((lanes_.step_ - lanes_.first_step_) * lanes_.words_, lanes_.words_);
  }

  std::uint64_t gap(Tile tile) const {
    const auto [x, y] = points_[towards_];
    return std::abs(points_[tile][0] - x) + std::abs(points_[tile][1] - y);
  }

  LaneGraph graph_;
  std::vector<std::array<int, 2>> points_;
  Tile towards_ = 0;
  const Lanes& lanes_;
  std::vector<std::uint64_t> seen_;
  std::vector<Tile> parent_;
  std::vector<std::uint64_t> queue_;  ///< A heap of gaps, each above its tile.
  std::uint64_t search_ = 0;
  std::size_t visits_left_ = 0;
  std::optional<Tile> found_;
};

Lanes::Lanes(const FloorPlan& plan)
    : words_(tile_words(plan.ground.size())), waves_(plan), goals_(words_) {
  if (plan.ground.size() > kMostTilesForWaves) search_ = std::make_unique<Search>(plan, *this);
}

Lanes::~Lanes() = default;

void Lanes::extend_to(std::size_t words) {
  constexpr std::size_t kStepsAhead = 15;
  if (words > std::size_t{1} << 27) {
    throw TooLarge("one stretch of the schedule has too many tiles and steps to hold in 1 GiB",
                   "keep repeated gates in loops and functions, or use --model qdk");
  }
  taken_.resize(words + kStepsAhead * words_);
}

void Lanes::forget_before(std::uint32_t step) {
  const std::size_t old = (step - first_step_) * words_;
  if (old < 1024 || 2 * old < taken_.size()) return;
  taken_.erase(taken_.begin(),
               taken_.begin() + static_cast<std::ptrdiff_t>(std::min(old, taken_.size())));
  first_step_ = step;
}

void Lanes::begin(std::uint32_t step) {
  std::ranges::fill(goals_, 0);
  step_ = step;
}

std::optional<Tile> Lanes::connect(std::span<const Tile> doors, std::vector<Tile>& tiles,
                                   Tile towards) {
  const std::uint64_t* taken = taken_in(step_);
  doors_.clear();
  for (const Tile door : doors) {
    if (has_tile(taken, door)) continue;
    if (has_tile(goals_.data(), door)) return door;
    doors_.push_back(door);
  }
  if (doors_.empty()) return std::nullopt;
  const std::size_t first = tiles.size();
  const std::optional<Tile> goal =
      search_ ? search_->run(doors_, towards) : waves_.run(doors_, taken, goals_.data(), tiles);
  if (goal && search_) {
    for (Tile tile = search_->parent(*goal); tile != kNothing; tile = search_->parent(tile)) {
      tiles.push_back(tile);
    }
  }
  for (const Tile tile : std::span(tiles).subspan(first)) add_goal(tile);
  return goal;
}

}  // namespace qlathe::backends::surface_code
