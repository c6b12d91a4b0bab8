#include "numerics/norm_tree.h"

#include <cmath>
#include <utility>

#include "support/bits.h"

namespace qlathe::numerics {

NormTree::NormTree(std::vector<double> entries)
    : depth_(index_bits(entries.size())), nodes_(std::move(entries)) {
  nodes_.insert(nodes_.begin(), power_of_two(depth_), 0);
  nodes_.resize(power_of_two(depth_ + 1));
  for (unsigned depth = depth_; depth-- > 0;) {
    for (std::size_t index = 0; index < power_of_two(depth); ++index) {
      nodes_[power_of_two(depth) + index] =
          std::hypot(node(depth + 1, index), node(depth + 1, index + power_of_two(depth)));
    }
  }
}

std::size_t NormTree::sample(double draw) const {
  std::size_t index = 0;
  for (unsigned depth = 0; depth < depth_; ++depth) {
    const double first = std::pow(node(depth + 1, index) / node(0, 0), 2);
    const std::size_t second = index + power_of_two(depth);
    if (draw < first || node(depth + 1, second) == 0) continue;
    draw -= first;
    index = second;
  }
  return index;
}

}  // namespace qlathe::numerics
