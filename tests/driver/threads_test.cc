// The driver's threaded jobs, so that scripts/sanitize meets them.

#include <gtest/gtest.h>

#include "driver/sweep/workers.h"
#include "driver/verify.h"

namespace qlathe::driver {
namespace {

Source linear_system() {
  return source_of("system.qla", R"(
    param size = 2
    let A = encode(eye(size) + 0.2 * random([size, size], 1))
    output block = circuit(inverse(A), error = 0.05)
    output entry = estimate(adjoint(basis(0, size)) @ A @ basis(1, size), within = 0.2))");
}

TEST(Threads, VerifyFindsTheSameSideBySideAsInTurn) {
  const Job job = load(linear_system(), {});
  const VerifyReport together = verify_passes(job, {});
  const VerifyReport in_turn = verify_passes(job, {.max_memory = 1 << 30});
  ASSERT_TRUE(together.passed());
  ASSERT_GT(together.checks.size(), 4);
  ASSERT_EQ(together.checks.size(), in_turn.checks.size());
  for (std::size_t i = 0; i < together.checks.size(); ++i) {
    EXPECT_EQ(together.checks[i].finding.value_or(runtime::Finding()).measured,
              in_turn.checks[i].finding.value_or(runtime::Finding()).measured);
  }
}

TEST(Threads, ASweepFindsWhatEachPointDoesAlone) {
  const sweep::Study study{linear_system(), {}, std::nullopt, sweep::Grid({"size=2,3,4"})};
  std::size_t recorded = 0;
  sweep::measure_on_threads(study, {0, 1, 2}, [&](std::size_t point, const auto& found) {
    EXPECT_EQ(found.failure, "");
    EXPECT_EQ(found.figures, sweep::measure(study, point).figures);
    ++recorded;
  });
  EXPECT_EQ(recorded, 3);
}

}  // namespace
}  // namespace qlathe::driver
