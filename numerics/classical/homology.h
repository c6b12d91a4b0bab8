#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "numerics/graph.h"

// The homology of a clique complex, from a list of its simplices. For promises and rivals only.

namespace qlathe::numerics {

/// The cliques of one size, each ascending, in the order of a dictionary.
class Cliques {
 public:
  /// Nothing if there are more than `limit`, or if the search takes far more steps than that.
  static std::optional<Cliques> of(const Graph& graph, std::size_t size, std::size_t limit);

  std::size_t size() const { return size_; }
  std::size_t count() const { return size_ == 0 ? 0 : members_.size() / size_; }
  std::span<const std::uint32_t> operator[](std::size_t i) const {
    return std::span(members_).subspan(i * size_, size_);
  }
  /// Entry i * size() + j is the place in `smaller` of clique i without its member j. That face has
  /// the sign (-1)^j. Empty for single vertices.
  std::vector<std::uint32_t> faces(const Cliques& smaller) const;

 private:
  class Search;

  std::size_t size_ = 0;
  std::vector<std::uint32_t> members_;
};

/// The simplices of one dimension, and those one below and one above it.
struct ChainsAround {
  Cliques below;
  Cliques middle;
  Cliques above;

  static std::optional<ChainsAround> of(const Graph& graph, std::size_t dimension,
                                        std::size_t limit);
};

struct PersistencePair {
  double birth = 0;
  double death = 0;
};

/// The holes that last a while, if each vertex is there from 0 and each edge from its `arrival`.
/// Reduces the coboundary matrices modulo the prime 2^31 - 1, which gives the real answer unless
/// the homology has torsion of just that order. Gives nothing if the columns that it adds have more
/// than `most_work` entries in all.
std::optional<std::vector<PersistencePair>> persistence_pairs(
    const ChainsAround& chains, const std::function<double(std::uint32_t, std::uint32_t)>& arrival,
    double most_work);

/// Filters random vectors by a Chebyshev polynomial of the Laplacian, until one leaves nothing new.
/// No singular value of a boundary map may lie between 0 and `gap`. Gives nothing if that takes
/// more than `most_work` multiplications.
std::optional<std::size_t> betti_by_power_method(const ChainsAround& chains, double gap,
                                                 double most_work);

}  // namespace qlathe::numerics
