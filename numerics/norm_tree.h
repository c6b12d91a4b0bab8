#pragma once

#include <cstddef>
#include <vector>

namespace qlathe::numerics {

/// The tree of partial norms of a real vector, which gives both the angles that prepare it as a
/// state and classical sample-and-query access to it. It branches on the lowest index bit first.
/// Source: Kerenidis and Prakash, arXiv:1603.08675.
class NormTree {
 public:
  /// Pads with zeros to a power of two. Takes linear time.
  explicit NormTree(std::vector<double> entries);

  /// The norm of the entries whose index is `index` modulo 2^depth. At full depth it is the entry
  /// itself, sign included.
  double node(unsigned depth, std::size_t index) const {
    return nodes_[(std::size_t{1} << depth) + index];
  }
  /// For `draw` uniform in [0, 1), gives each index with probability in proportion to the square of
  /// its entry, in logarithmic time. The vector must not be 0.
  std::size_t sample(double draw) const;

 private:
  unsigned depth_;
  std::vector<double> nodes_;
};

}  // namespace qlathe::numerics
