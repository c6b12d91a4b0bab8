#include "runtime/dense/plan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <tuple>
#include <utility>

#include "support/bits.h"

namespace qlathe::runtime::dense {
namespace {

/// How many operators ahead a sweep looks.
constexpr std::size_t kSweepReach = 1024;
/// How many fused operators back a new one looks for a partner.
constexpr std::size_t kFusionReach = 24;
/// Measured, in cycles an amplitude, by the number of targets.
constexpr std::array<double, kMaxTargets + 1> kKernelCost{0.9, 1.2, 2.2, 4.3};
constexpr double kShearedDiagonalCost = 0.6;
constexpr double kShearCost = 0.3;
/// On fewer qubits, planning a sweep in a second way takes longer than it saves.
constexpr int kShearQubits = 14;
/// On fewer qubits, a sweep costs less than the search for a better one.
constexpr int kSearchQubits = 19;
/// Planning a sweep takes about as long as a gate on this many qubits.
constexpr int kPlanningQubits = 22;
/// Fetching and storing the state takes about as long as this many gates.
constexpr double kGatesPerSweep = 8;

/// The share of the amplitudes that the operator changes.
double active_share(const Operator& op) {
  std::size_t active = 0;
  for (std::size_t i = 0; i < subset_count(op.selects); ++i) active += op.is_identity_at(i) ? 0 : 1;
  return static_cast<double>(active) / static_cast<double>(subset_count(op.selects));
}

/// Multiplies each operator into the earlier one, among those that it can reach by commuting, with
/// which it saves most.
std::vector<Step> fuse_by_cost(std::vector<Operator> operators, int table_bits) {
  std::vector<Operator> fused;
  std::vector<double> shares;
  for (Operator& op : operators) {
    const double share = active_share(op);
    if (share == 0) continue;
    double best_saving = 0;
    std::size_t best = 0;
    for (std::size_t back = 1; back <= std::min(fused.size(), kFusionReach); ++back) {
      const std::size_t i = fused.size() - back;
      const Operator& earlier = fused[i];
      const int targets = std::popcount(op.targets | earlier.targets);
      if (targets <= kMaxTargets &&
          std::popcount(op.qubits() | earlier.qubits()) + targets <= table_bits) {
        const double saving = kKernelCost[std::popcount(op.targets)] * share +
                              kKernelCost[std::popcount(earlier.targets)] * shares[i] -
                              kKernelCost[targets] * (1 - (1 - share) * (1 - shares[i]));
        // Of equal savings, the one that adds fewest qubits leaves most room for later operators.
        const double merit = saving - 0.02 * std::popcount(op.qubits() & ~earlier.qubits());
        if (merit > best_saving) std::tie(best_saving, best) = std::pair(merit, i);
      }
      if (((op.targets & earlier.qubits()) | (op.selects & earlier.targets)) != 0) break;
    }
    if (best_saving > 0) {
      fused[best] = product(op, fused[best]);
      demote_targets(fused[best]);
      shares[best] = active_share(fused[best]);
    } else {
      fused.push_back(std::move(op));
      shares.push_back(share);
    }
  }
  std::vector<Step> steps;
  steps.reserve(fused.size());
  for (Operator& op : fused) steps.push_back({std::move(op)});
  return steps;
}

double cost_of(const std::vector<Step>& steps) {
  double cost = 0;
  for (const Step& step : steps) {
    cost += step.shears.empty()
                ? kKernelCost[std::popcount(step.op.targets)] * active_share(step.op)
                : kShearedDiagonalCost + kShearCost * static_cast<double>(step.shears.size());
  }
  return cost;
}

}  // namespace

Planner::Planner(std::vector<Operator> operators, int qubits, Mask occupied, Precision precision)
    : operators_(join_neighbours(std::move(operators), qubits >= kShearQubits)),
      qubits_(qubits),
      occupied_(occupied),
      precision_(precision) {
  if (qubits >= kShearQubits) operators_ = loosen(std::move(operators_));
}

template <class Fits, class Take>
void Planner::scan(Mask watched, const Fits& fits, const Take& take) const {
  Mask changed = 0;  // By the operators that were passed over.
  Mask used = 0;
  const std::size_t end = std::min(operators_.size(), first_ + kSweepReach);
  for (std::size_t i = first_; i < end && (watched & ~used) != 0; ++i) {
    const Operator& op = operators_[i];
    if (((op.selects & changed) | (op.targets & used)) == 0 && fits(op.targets)) {
      take(i);
    } else {
      changed |= op.targets;
      used |= op.qubits();
    }
  }
}

std::vector<std::size_t> Planner::reached(Mask tile) const {
  std::vector<std::size_t> taken;
  scan(
      ~Mask{0}, [&](Mask targets) { return (targets & ~tile) == 0; },
      [&](std::size_t i) { taken.push_back(i); });
  return taken;
}

int Planner::worth(Mask tile) const {
  int count = 0;
  scan(
      tile, [&](Mask targets) { return (targets & ~tile) == 0; },
      [&](std::size_t i) { count += operators_[i].targets != 0 ? 1 : 0; });
  return count;
}

Mask Planner::best_tile(int room) const {
  const auto has_room = [&](Mask tile) { return std::popcount(tile | occupied_) <= room; };
  Mask tile = low_mask(kRunQubits);
  scan(
      low_mask(qubits_),
      [&](Mask targets) {
        return std::popcount(tile | targets) <= kTileQubits && has_room(tile | targets);
      },
      [&](std::size_t i) { tile |= operators_[i].targets; });
  while (std::popcount(tile) < kTileQubits) {
    const Mask spare = (occupied_ & ~tile) != 0 ? occupied_ & ~tile : ~tile;
    tile |= spare & -spare;
  }
  if (qubits_ < kSearchQubits) return tile;

  for (int best = worth(tile);;) {
    const Mask start = tile;
    for (Mask out = start & ~low_mask(kRunQubits); out != 0; out &= out - 1) {
      for (Mask in = low_mask(qubits_) & ~start; in != 0; in &= in - 1) {
        const Mask candidate = start ^ (out & -out) ^ (in & -in);
        if (!has_room(candidate)) continue;
        if (const int count = worth(candidate); count > best) {
          best = count;
          tile = candidate;
        }
      }
    }
    if (tile == start) return tile;
  }
}

Mask Planner::choose_tile() const {
  if (qubits_ <= kTileQubits) return low_mask(qubits_);
  // A sweep that leaves some qubits as 0 passes over only a share of the state.
  const int least = std::max(std::popcount(occupied_ | low_mask(kRunQubits)), kTileQubits);
  for (int room = least; room < qubits_ && qubits_ >= kSearchQubits; ++room) {
    const Mask tile = best_tile(room);
    const double share = std::ldexp(1, room - qubits_);
    const double planning = std::ldexp(1, kPlanningQubits - qubits_);
    if (worth(tile) * (1 - share) > kGatesPerSweep * share + planning) return tile;
  }
  return best_tile(qubits_);
}

Sweep Planner::next() {
  Sweep sweep{choose_tile()};
  const std::vector<std::size_t> taken = reached(sweep.tile);
  std::vector<Operator> wholes = std::exchange(postponed_, {});
  std::vector<Operator> parts = wholes;
  for (const std::size_t i : taken) {
    Joined joined = std::exchange(operators_[i], {});
    occupied_ |= joined.targets;
    std::ranges::move(joined.parts, std::back_inserter(parts));
    wholes.push_back(std::move(joined));
  }
  // Close the gaps towards the back, so that the cost does not grow with what is left.
  const auto end = std::make_reverse_iterator(operators_.begin() + first_);
  const auto begin = std::make_reverse_iterator(operators_.begin() + taken.back() + 1);
  first_ += end - std::remove_if(begin, end, [](const Operator& op) { return op.entries.empty(); });
  sweep.covered = taken.size();
  // A table must stay in cache, and be much cheaper to build than to apply.
  const int table_bits = std::popcount(occupied_ | sweep.tile) - 10;
  sweep.steps = fuse_by_cost(std::move(wholes), std::clamp(table_bits, 4, kMaxTableQubits));
  if (qubits_ < kShearQubits) return sweep;
  // While the state is still growing, a diagonal costs less now than it would later.
  const bool postpones = remaining() > 0 && std::popcount(occupied_) + 1 >= qubits_;
  Layers layers = shear_layers(parts, std::max(table_bits + 1, 6), postpones, precision_);
  if (cost_of(layers.steps) < cost_of(sweep.steps)) {
    sweep.steps = std::move(layers.steps);
    postponed_ = std::move(layers.postponed);
  }
  return sweep;
}

}  // namespace qlathe::runtime::dense
