#include "runtime/flat/growth.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/flat/stretch.h"

namespace qlathe::runtime::flat {
namespace {

/// A smaller state is no evidence, and costs little to go on with.
constexpr std::size_t kLargeStateBytes = std::size_t{64} << 20;

}  // namespace

void GrowthForecast::read(const GateList& list) {
  after_gate_.clear();
  for (const Gate& gate : list.gates) {
    if (gate.kind == Gate::Kind::kSwap)
      std::swap(unpaired_[gate.wires[0]], unpaired_[gate.wires[1]]);
    if (gate.kind == Gate::Kind::kRequireZero) collapse(gate.target());
    if (list.branches(gate)) {
      std::vector<float>& open = unpaired_[gate.target()];
      const auto stays = static_cast<float>(std::norm(list.matrix(gate)[0]));
      const auto pairs_with = [&](float other) {
        return std::min(std::abs(other - stays), std::abs(other + stays - 1)) < 1e-6F;
      };
      doublings_ -= open.empty() ? 0 : 1;
      !open.empty() && pairs_with(open.back()) ? open.pop_back() : open.push_back(stays);
      doublings_ += open.empty() ? 0 : 1;
    }
    after_gate_.push_back(doublings_);
  }
}

void GrowthForecast::collapse(Wire wire) {
  doublings_ -= unpaired_[wire].empty() ? 0 : 1;
  unpaired_[wire].clear();
}

int GrowthForecast::peak_from(std::size_t gate) const {
  return *std::max_element(after_gate_.begin() + static_cast<std::ptrdiff_t>(gate),
                           after_gate_.end());
}

bool GrowthForecast::outgrows(std::size_t gate, std::size_t bytes, std::size_t limit) const {
  return bytes >= kLargeStateBytes && gate > 0 && gate < after_gate_.size() &&
         dense_bytes(after_gate_[gate - 1], precision_) <= static_cast<double>(bytes) &&
         dense_bytes(peak_from(gate), precision_) > static_cast<double>(limit);
}

}  // namespace qlathe::runtime::flat
