#include "numerics/classical/homology.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <ranges>
#include <utility>

#include "support/interrupt.h"

namespace qlathe::numerics {

/// Depth first, with the common neighbours of the members so far at each depth.
class Cliques::Search {
 public:
  Search(const Graph& graph, Cliques& found, std::size_t limit)
      : graph_(graph), found_(found), limit_(limit), steps_left_(kStepsPerClique * limit) {}

  bool run() {
    std::vector<std::uint64_t> all(graph_.row_words());
    for (std::size_t v = 0; v < graph_.vertices; ++v) all[v / 64] |= std::uint64_t{1} << v % 64;
    return extend(std::move(all));
  }

 private:
  static constexpr std::size_t kStepsPerClique = 32;

  bool extend(std::vector<std::uint64_t> candidates) {
    std::vector<std::uint32_t> order;
    for_each_one(candidates, [&](std::uint32_t v) { order.push_back(v); });
    const std::size_t missing = found_.size_ - members_.size();
    for (std::size_t i = 0; i + missing <= order.size(); ++i) {
      if (steps_left_-- == 0) return false;
      members_.push_back(order[i]);
      candidates[order[i] / 64] ^= std::uint64_t{1} << order[i] % 64;
      if (missing == 1) {
        if (found_.count() == limit_) return false;
        found_.members_.insert(found_.members_.end(), members_.begin(), members_.end());
      } else {
        std::vector<std::uint64_t> common(candidates.size());
        std::ranges::transform(candidates, graph_.row(order[i]), common.begin(), std::bit_and());
        if (!extend(std::move(common))) return false;
      }
      members_.pop_back();
    }
    return true;
  }

  const Graph& graph_;
  Cliques& found_;
  std::size_t limit_;
  std::size_t steps_left_;
  std::vector<std::uint32_t> members_;
};

namespace {

constexpr std::uint64_t kHomologyPrime = (std::uint64_t{1} << 31) - 1;
constexpr std::uint32_t kNoPivot = UINT32_MAX;

std::uint64_t modular_inverse(std::uint64_t value) {
  if (value == 1 || value == kHomologyPrime - 1) return value;
  std::uint64_t result = 1;
  for (std::uint64_t power = kHomologyPrime - 2; power != 0; power >>= 1) {
    if ((power & 1) != 0) result = result * value % kHomologyPrime;
    value = value * value % kHomologyPrime;
  }
  return result;
}

/// Rows, ascending, and their coefficients.
using Cochain = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// `column` less the multiple of `other` that cancels their common first row.
Cochain eliminated(const Cochain& column, const Cochain& other) {
  const std::uint64_t factor = (kHomologyPrime - column.front().second) *
                               modular_inverse(other.front().second) % kHomologyPrime;
  Cochain sum;
  auto own = column.begin();
  for (const auto& [row, coefficient] : other) {
    for (; own != column.end() && own->first < row; ++own) sum.push_back(*own);
    std::uint64_t value = factor * coefficient;
    if (own != column.end() && own->first == row) value += (own++)->second;
    if (value %= kHomologyPrime; value != 0) sum.emplace_back(row, value);
  }
  sum.insert(sum.end(), own, column.end());
  return sum;
}

/// The simplices of one size in their order of arrival.
struct Arrivals {
  const Cliques& cliques;
  std::vector<double> time;
  std::vector<std::uint32_t> order;

  Arrivals(const Cliques& all, const std::function<double(std::uint32_t, std::uint32_t)>& arrival)
      : cliques(all), time(all.count()), order(all.count()) {
    for (std::size_t i = 0; i < time.size(); ++i) {
      for (std::size_t a = 0; a < all.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
          time[i] = std::max(time[i], arrival(all[i][a], all[i][b]));
        }
      }
    }
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return time[i]; });
  }
};

/// For each simplex of `from`, the one of `to` that ends it, or kNoPivot. The `skipped` ones are
/// known to have none. Stops short once `work_left` is negative.
std::vector<std::uint32_t> reduce_coboundary(const Arrivals& from, const Arrivals& to,
                                             const std::vector<bool>& skipped, double& work_left) {
  const std::vector<std::uint32_t> faces = to.cliques.faces(from.cliques);
  const std::size_t size = to.cliques.size();
  std::vector<Cochain> columns(from.order.size());
  for (std::uint32_t row = 0; !faces.empty() && row < to.order.size(); ++row) {
    for (std::size_t j = 0; j < size; ++j) {
      columns[faces[to.order[row] * size + j]].emplace_back(row,
                                                            j % 2 == 0 ? 1 : kHomologyPrime - 1);
    }
  }
  std::vector<std::uint32_t> owners(to.order.size(), kNoPivot);
  std::vector<std::uint32_t> pivots(columns.size(), kNoPivot);
  for (const std::uint32_t simplex : from.order | std::views::reverse) {
    if (skipped[simplex]) continue;
    Cochain& column = columns[simplex];
    while (!column.empty() && owners[column.front().first] != kNoPivot) {
      allow_interrupt();
      const Cochain& other = columns[owners[column.front().first]];
      work_left -= static_cast<double>(column.size() + other.size());
      if (work_left < 0) return pivots;
      column = eliminated(column, other);
    }
    if (column.empty()) continue;
    owners[column.front().first] = simplex;
    pivots[simplex] = to.order[column.front().first];
  }
  return pivots;
}

/// The map that takes each simplex to the signed sum of its faces.
struct BoundaryMap {
  std::vector<std::uint32_t> faces;
  std::size_t size;
  std::size_t face_count;

  BoundaryMap(const Cliques& from, const Cliques& to)
      : faces(from.faces(to)), size(from.size()), face_count(to.count()) {}

  /// Calls add(face, simplex, sign) for each entry.
  template <class Add>
  void for_each_entry(Add add) const {
    for (std::size_t simplex = 0, entry = 0; entry < faces.size(); ++simplex) {
      for (std::size_t j = 0; j < size; ++j) add(faces[entry++], simplex, j % 2 == 0 ? 1.0 : -1.0);
    }
  }

  /// Bounds its squared norm.
  double norm_bound() const {
    std::vector<std::size_t> cofaces(face_count + 1);
    for (const std::uint32_t face : faces) ++cofaces[face];
    return static_cast<double>(size * std::ranges::max(cofaces));
  }
};

}  // namespace

std::optional<Cliques> Cliques::of(const Graph& graph, std::size_t size, std::size_t limit) {
  Cliques found;
  found.size_ = size;
  if (size > 0 && size <= graph.vertices && !Search(graph, found, limit).run()) return std::nullopt;
  return found;
}

std::vector<std::uint32_t> Cliques::faces(const Cliques& smaller) const {
  std::vector<std::uint32_t> places;
  std::vector<std::uint32_t> face;
  for (std::size_t i = 0; size_ > 1 && i < count(); ++i) {
    for (std::size_t j = 0; j < size_; ++j) {
      face.assign((*this)[i].begin(), (*this)[i].end());
      face.erase(face.begin() + static_cast<std::ptrdiff_t>(j));
      std::size_t low = 0;
      for (std::size_t high = smaller.count(); low < high;) {
        const std::size_t middle = std::midpoint(low, high);
        if (std::ranges::lexicographical_compare(smaller[middle], face)) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      places.push_back(low);
    }
  }
  return places;
}

std::optional<ChainsAround> ChainsAround::of(const Graph& graph, std::size_t dimension,
                                             std::size_t limit) {
  ChainsAround chains;
  for (std::size_t size = dimension;
       Cliques * part : {&chains.below, &chains.middle, &chains.above}) {
    std::optional<Cliques> found = Cliques::of(graph, size++, limit);
    if (!found) return std::nullopt;
    *part = std::move(*found);
  }
  return chains;
}

std::optional<std::vector<PersistencePair>> persistence_pairs(
    const ChainsAround& chains, const std::function<double(std::uint32_t, std::uint32_t)>& arrival,
    double most_work) {
  const Arrivals below(chains.below, arrival);
  const Arrivals middle(chains.middle, arrival);
  const Arrivals above(chains.above, arrival);
  std::vector<bool> ends_a_hole(middle.order.size());
  for (const std::uint32_t pivot :
       reduce_coboundary(below, middle, std::vector<bool>(below.order.size()), most_work)) {
    if (pivot != kNoPivot) ends_a_hole[pivot] = true;
  }
  const std::vector<std::uint32_t> pivots =
      reduce_coboundary(middle, above, ends_a_hole, most_work);
  if (most_work < 0) return std::nullopt;
  std::vector<PersistencePair> pairs;
  for (const std::uint32_t simplex : middle.order) {
    const double death = pivots[simplex] == kNoPivot ? HUGE_VAL : above.time[pivots[simplex]];
    if (!ends_a_hole[simplex] && death > middle.time[simplex]) {
      pairs.push_back({middle.time[simplex], death});
    }
  }
  return pairs;
}

std::optional<std::size_t> betti_by_power_method(const ChainsAround& chains, double gap,
                                                 double most_work) {
  constexpr double kLeak = 1e-8;
  constexpr double kLeastNew = 1e-5;
  using Chain = std::vector<double>;
  const BoundaryMap down(chains.middle, chains.below);
  const BoundaryMap up(chains.above, chains.middle);
  const std::size_t count = chains.middle.count();
  const double high = std::max({down.norm_bound(), up.norm_bound(), 2.0});
  const double low = std::min(gap * gap, high / 2);
  const double growth = std::acosh((high + low) / (high - low));
  const double degree = std::ceil(std::acosh(std::sqrt(count + 1.0) / kLeak) / growth);

  // The Laplacian, moved so that [low, high] becomes [-1, 1] and 0 lies above that.
  const auto moved = [&](const Chain& x) {
    Chain lower(chains.below.count());
    Chain upper(chains.above.count());
    Chain y(count);
    down.for_each_entry([&](auto face, auto own, double sign) { lower[face] += sign * x[own]; });
    down.for_each_entry([&](auto face, auto own, double sign) { y[own] += sign * lower[face]; });
    up.for_each_entry([&](auto own, auto coface, double sign) { upper[coface] += sign * x[own]; });
    up.for_each_entry([&](auto own, auto coface, double sign) { y[own] += sign * upper[coface]; });
    for (std::size_t i = 0; i < count; ++i) y[i] = ((high + low) * x[i] - 2 * y[i]) / (high - low);
    return y;
  };
  const auto dot = [](const Chain& x, const Chain& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  };
  const double gain = std::cosh(degree * growth);

  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  std::vector<Chain> holes;
  while (true) {
    most_work -=
        2 * (degree * static_cast<double>(down.faces.size() + up.faces.size() + count + 1) +
             static_cast<double>(holes.size() * count));
    if (!(most_work >= 0)) return std::nullopt;
    Chain before(count);
    std::ranges::generate(before, [&] { return normal(random) / gain; });
    Chain now = moved(before);
    for (std::uint64_t step = 1; static_cast<double>(step) < degree; ++step) {
      std::ranges::transform(moved(now), before, before.begin(),
                             [](double next, double last) { return 2 * next - last; });
      std::swap(before, now);
    }
    for (const Chain& hole : holes) {
      const double overlap = dot(hole, now);
      for (std::size_t i = 0; i < count; ++i) now[i] -= overlap * hole[i];
    }
    const double length = std::sqrt(dot(now, now));
    if (length < kLeastNew || holes.size() == count) return holes.size();
    for (double& entry : now) entry /= length;
    holes.push_back(std::move(now));
  }
}

}  // namespace qlathe::numerics
