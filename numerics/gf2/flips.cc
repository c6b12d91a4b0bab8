#include "numerics/gf2/flips.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace qlathe::numerics::gf2 {
namespace {

/// A walk that has gained nothing for this many flips for each product splits one to get away.
constexpr std::uint64_t kFlipsBeforeSplit = 8;
/// It may be this many products above its best.
constexpr std::size_t kSplitMargin = 3;

Word sum_of(const Triple& triple, unsigned subset) {
  return (subset & 1 ? triple[0] : 0) ^ (subset & 2 ? triple[1] : 0) ^ (subset & 4 ? triple[2] : 0);
}

/// Whether the factors are dependent, so that the product has no cubic part.
bool is_degenerate(const Triple& triple) {
  const auto [a, b, c] = triple;
  return a == 0 || b == 0 || c == 0 || a == b || a == c || b == c || (a ^ b) == c;
}

/// Orders each product's factors so that a variable tends to stay in one slot.
void align_slots(std::vector<Triple>& triples) {
  std::array<std::array<int, 64>, 3> votes{};
  for (Triple& triple : triples) {
    Triple order = triple;
    std::ranges::sort(order);
    int most = 0;
    do {
      int agreement = 0;
      for (unsigned slot = 0; slot < 3; ++slot) {
        for_each_bit(order[slot], [&](unsigned bit) { agreement += votes[slot][bit]; });
      }
      if (agreement > most) triple = order;
      most = std::max(most, agreement);
    } while (std::ranges::next_permutation(order).found);
    for (unsigned slot = 0; slot < 3; ++slot) {
      for_each_bit(triple[slot], [&](unsigned bit) { ++votes[slot][bit]; });
    }
  }
}

/// Orders the products as a block that grows. Each group is what one more factor, in the first or
/// second slot, completes: the most products, and then with the fewest new third factors.
std::vector<std::vector<Triple>> in_growing_order(std::vector<Triple> waiting) {
  std::vector<std::vector<Triple>> groups;
  std::set<Word> seen;
  while (!waiting.empty()) {
    struct Gain {
      std::size_t products = 0;
      std::set<Word> thirds;
    };
    std::map<Word, Gain> gains;
    const auto missing = [&](const Triple& triple) { return triple[seen.count(triple[0])]; };
    for (const Triple& triple : waiting) {
      if (!seen.contains(triple[0]) && !seen.contains(triple[1])) continue;
      Gain& gain = gains[missing(triple)];
      ++gain.products;
      if (!seen.contains(triple[2])) gain.thirds.insert(triple[2]);
    }
    seen.insert(missing(std::ranges::max(waiting, {}, [&](const Triple& triple) {
      const Gain& gain = gains[missing(triple)];
      return std::pair(gain.products, -std::ssize(gain.thirds));
    })));
    std::vector<Triple>& group = groups.emplace_back();
    for (const Triple& triple : std::exchange(waiting, {})) {
      const bool complete = seen.contains(triple[0]) && seen.contains(triple[1]);
      (complete ? group : waiting).push_back(triple);
    }
    for (const Triple& triple : group) seen.insert(triple[2]);
  }
  std::erase(groups, std::vector<Triple>{});
  return groups;
}

/// Each product has `Points` points at which it can meet another: its factors, or all their sums.
template <unsigned Points>
class FlipWalk {
 public:
  explicit FlipWalk(Random& random) : random_(random) {}

  /// Adds more products, and walks on from the best sum so far.
  const std::vector<Triple>& extend(const std::vector<Triple>& more, std::uint64_t patience,
                                    Effort& effort) {
    constexpr std::uint64_t kBatch = 64;
    best_.insert(best_.end(), more.begin(), more.end());
    std::erase_if(best_, is_degenerate);
    return_to_best();
    std::uint64_t since_split = 0;
    for (std::uint64_t idle = 0;
         idle < patience * best_.size() * best_.size() && best_.size() > 1 && effort.remains();) {
      for (std::uint64_t i = 0; i < kBatch && best_.size() > 1; ++i) {
        if (meetings_.empty() || ++since_split > kFlipsBeforeSplit * triples_.size()) {
          if (triples_.size() == best_.size()) best_ = triples_;
          if (triples_.size() >= best_.size() + kSplitMargin) return_to_best();
          split();
          since_split = 0;
        } else {
          flip();
        }
        if (triples_.size() < best_.size()) {
          best_ = triples_;
          idle = since_split = 0;
        }
      }
      idle += kBatch;
      effort.spend(kBatch * (Points * (20 + Points * triples_.size() / 8) + meetings_.size()));
    }
    return best_;
  }

 private:
  /// A product's number times 8, plus the subset of its factors that add up to the point.
  using Point = std::uint32_t;
  static constexpr unsigned kFilterBits = 13;

  static constexpr bool is_point(unsigned subset) {
    return Points == 7 || std::has_single_bit(subset);
  }
  std::uint16_t& filter(Word value) {
    return filter_[value * 0x9e3779b97f4a7c15 >> (64 - kFilterBits)];
  }

  void add(const Triple& triple) {
    if (is_degenerate(triple)) return;
    triples_.push_back(triple);
    for (std::vector<Word>& plane : values_) plane.push_back(0);
    refresh(triples_.size() - 1);
  }

  /// The last product takes the place of the one removed.
  void remove(std::uint32_t term) {
    const Triple last = std::exchange(triples_.back(), {});
    refresh(triples_.size() - 1);
    triples_.pop_back();
    for (std::vector<Word>& plane : values_) plane.pop_back();
    ripe_.reset();
    if (term == triples_.size()) return;
    triples_[term] = last;
    refresh(term);
  }

  void return_to_best() {
    while (!triples_.empty()) remove(triples_.size() - 1);
    for (const Triple& triple : best_) add(triple);
  }

  /// Takes in changes to two products.
  void update(std::uint32_t first, std::uint32_t second) {
    refresh(first);
    refresh(second);
    for (const std::uint32_t term : {std::max(first, second), std::min(first, second)}) {
      if (is_degenerate(triples_[term])) remove(term);
    }
  }

  /// Brings the points of a product, and their meetings, up to date.
  void refresh(std::uint32_t term) {
    for (unsigned subset = 1; subset < 8; ++subset) {
      if (!is_point(subset)) continue;
      const Word value = sum_of(triples_[term], subset);
      if (value != values_[subset][term]) move_point(8 * term + subset, value);
    }
  }

  void move_point(Point point, Word value) {
    Word& held = values_[point % 8][point / 8];
    if (held != 0 && --filter(held) > 0) {
      for (std::size_t i = meetings_.size(); i-- > 0;) {
        if (meetings_[i].first != point && meetings_[i].second != point) continue;
        meetings_[i] = meetings_.back();
        meetings_.pop_back();
      }
    }
    held = value;
    if (value == 0 || filter(value)++ == 0) return;
    for (unsigned subset = 1; subset < 8; ++subset) {
      if (Points == 3 && subset != point % 8) continue;
      const std::vector<Word>& plane = values_[subset];
      for (std::uint32_t term = 0; term < plane.size(); ++term) {
        if (plane[term] != value || term == point / 8) continue;
        meetings_.emplace_back(point, 8 * term + subset);
        // Products that meet twice merge at their next flip, if it is the right one.
        if (meet_again(point, term)) ripe_ = meetings_.back();
      }
    }
  }

  bool meet_again(Point point, std::uint32_t other) const {
    for (unsigned mine = 1; mine < 8; ++mine) {
      if (!is_point(mine) || mine == point % 8) continue;
      const Word value = sum_of(triples_[point / 8], mine);
      for (unsigned theirs = 1; theirs < 8; ++theirs) {
        if ((Points == 7 || theirs == mine) && sum_of(triples_[other], theirs) == value)
          return true;
      }
    }
    return false;
  }

  /// Changes the product's basis if need be so that the point is a factor, and returns its slot.
  unsigned expose(Point point) {
    const unsigned slot = std::countr_zero(point % 8);
    Triple& triple = triples_[point / 8];
    triple[slot] = sum_of(triple, point % 8);
    return slot;
  }

  void flip() {
    const Word draw = random_.word();
    auto [left, right] = ripe_ ? *ripe_ : meetings_[(draw >> 32) * meetings_.size() >> 32];
    const bool is_current =
        sum_of(triples_[left / 8], left % 8) == sum_of(triples_[right / 8], right % 8);
    if (!is_current) return ripe_.reset();
    if (draw & 1) std::swap(left, right);
    Triple& first = triples_[left / 8];
    Triple& second = triples_[right / 8];
    const unsigned first_slot = expose(left);
    const unsigned second_slot = expose(right);
    const unsigned step = draw & 2 ? 1 : 2;
    Word& b = first[(first_slot + step) % 3];
    Word& c = first[(first_slot + 3 - step) % 3];
    Word& d = second[(second_slot + step) % 3];
    Word& e = second[(second_slot + 3 - step) % 3];
    if (Points == 7) {
      if (draw & 4) b ^= c;
      if (draw & 8) std::swap(d, e);
      if (draw & 16) d ^= e;
      if (draw & 32) d ^= second[second_slot];
      if (draw & 64) c ^= first[first_slot];
    }
    b ^= d;
    e ^= c;
    update(left / 8, right / 8);
    if (ripe_ && !meet_again(ripe_->first, ripe_->second / 8)) ripe_.reset();
  }

  /// abc + def = (a + d)bc + d(b + e)c + de(c + f).
  void split() {
    const std::size_t first = random_.below(triples_.size());
    const std::size_t second = (first + 1 + random_.below(triples_.size() - 1)) % triples_.size();
    const Triple old = triples_[first];
    const Triple other = triples_[second];
    const std::size_t i = random_.below(3);
    const std::size_t j = (i + 1 + random_.below(2)) % 3;
    const std::size_t k = 3 - i - j;
    Triple middle = old;
    middle[i] = other[i];
    middle[j] ^= other[j];
    triples_[first][i] ^= other[i];
    triples_[second][k] ^= old[k];
    update(first, second);
    add(middle);
  }

  std::vector<Triple> triples_;
  std::vector<Triple> best_;
  Random& random_;
  std::array<std::vector<Word>, 8> values_;  ///< By subset, then by product.
  std::vector<std::pair<Point, Point>> meetings_;
  std::optional<std::pair<Point, Point>> ripe_;
  /// How many points have each hash. Most values are new, and so need no search.
  std::array<std::uint16_t, std::size_t{1} << kFilterBits> filter_{};
};

/// A walk over a large sum loses its way among the many equal sums. Grown from a small one that is
/// already good, it stays close to good ones. Source: Arai, Ichikawa, Hukushima, arXiv:2312.16960.
template <unsigned Points>
std::vector<Triple> walk_in_stages(const std::vector<Triple>& triples, std::uint64_t patience,
                                   Random& random, Effort& effort) {
  FlipWalk<Points> walk(random);
  std::vector<Triple> best;
  for (const std::vector<Triple>& group : in_growing_order(triples)) {
    best = walk.extend(group, patience, effort);
    effort.spend(300 * triples.size());
  }
  return best;
}

}  // namespace

std::vector<Triple> reduce_triples(std::vector<Triple> triples, FlipMode mode,
                                   std::uint64_t patience, Random& random, Effort& effort) {
  if (mode == FlipMode::Free) return walk_in_stages<7>(triples, patience, random, effort);
  align_slots(triples);
  return walk_in_stages<3>(triples, patience, random, effort);
}

}  // namespace qlathe::numerics::gf2
