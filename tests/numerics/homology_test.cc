#include "numerics/classical/homology.h"

#include <gtest/gtest.h>

#include <cmath>

namespace qlathe::numerics {
namespace {

// The corners of a unit square: its sides close a loop at 1, and its diagonals fill it at root 2.
TEST(Persistence, FindsTheHoleOfASquareUnlessItsWorkRunsOut) {
  Graph graph = Graph::without_edges(4);
  for (std::size_t u = 0; u < 4; ++u) {
    for (std::size_t v = 0; v < u; ++v) graph.join(u, v);
  }
  const auto distance = [](std::uint32_t u, std::uint32_t v) {
    return (u + v) % 2 == 0 ? std::sqrt(2.0) : 1.0;
  };
  const ChainsAround chains = ChainsAround::of(graph, 1, 100).value();
  const std::vector<PersistencePair> holes = persistence_pairs(chains, distance, 1e3).value();
  ASSERT_EQ(holes.size(), 1);
  EXPECT_EQ(holes[0].birth, 1);
  EXPECT_EQ(holes[0].death, std::sqrt(2.0));
  EXPECT_FALSE(persistence_pairs(chains, distance, 1));
}

}  // namespace
}  // namespace qlathe::numerics
