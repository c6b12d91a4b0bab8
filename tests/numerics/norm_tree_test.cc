#include "numerics/norm_tree.h"

#include <gtest/gtest.h>

#include <cmath>

namespace qlathe::numerics {
namespace {

TEST(NormTree, SamplesByTheSquaresOfItsEntries) {
  const NormTree tree({1e200, -2e200, -2e200, 0, 4e200});
  EXPECT_DOUBLE_EQ(tree.node(0, 0), 5e200);
  EXPECT_DOUBLE_EQ(tree.node(1, 0), std::sqrt(21) * 1e200);
  EXPECT_EQ(tree.node(3, 1), -2e200);
  std::vector<int> counts(8);
  for (int i = 0; i < 25; ++i) ++counts[tree.sample((i + 0.5) / 25)];
  EXPECT_EQ(counts, (std::vector{1, 4, 4, 0, 16, 0, 0, 0}));
  EXPECT_NE(tree.node(3, tree.sample(std::nextafter(1.0, 0.0))), 0);
}

}  // namespace
}  // namespace qlathe::numerics
