#include "runtime/progress.h"

#include <gtest/gtest.h>

namespace qlathe::runtime {
namespace {

/// Five marks a second.
std::vector<ProgressMark> marks_until(int seconds, const std::function<double(double)>& share) {
  std::vector<ProgressMark> marks;
  for (int i = 1; i <= 5 * seconds; ++i) marks.push_back({i / 5.0, share(i / 5.0)});
  return marks;
}

TEST(Progress, AddsThePartsOfAStepToItsShare) {
  std::optional<Progress> heard;
  const ProgressListener listener([&](const Progress& progress) { heard = progress; });
  Step whole("testing", "all", 10);
  whole.reach(4);
  whole.set_part(2);
  Step part("testing", "some", 100);
  while (!heard) part.reach(50);
  EXPECT_EQ(heard->what, "testing 'all'");
  EXPECT_DOUBLE_EQ(heard->share_done, 0.5);
}

TEST(Progress, ExtrapolatesASteadyPace) {
  const auto steady = [](double seconds) { return seconds / 100; };
  EXPECT_NEAR(seconds_left(marks_until(3, steady)).value_or(0), 97, 1e-9);
}

TEST(Progress, GivesNoTimeWhileAStepIsHeldUp) {
  EXPECT_EQ(seconds_left(marks_until(4, [](double) { return 1e-4; })), std::nullopt);
  EXPECT_EQ(seconds_left(std::vector<ProgressMark>{{10, 0.005}}), std::nullopt);
}

TEST(Progress, LeavesWorkThatIsDoneOnceOutOfThePace) {
  const auto after_setup = [](double seconds) { return std::max(0.0, seconds - 10) / 50; };
  EXPECT_EQ(seconds_left(marks_until(11, after_setup)), std::nullopt);
  EXPECT_NEAR(seconds_left(marks_until(20, after_setup)).value_or(0), 40, 1e-9);
}

}  // namespace
}  // namespace qlathe::runtime
