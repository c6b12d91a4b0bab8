#include "support/interrupt.h"

#include <gtest/gtest.h>

#include <chrono>
#include <thread>

namespace qlathe {
namespace {

void work_until_interrupted() {
  for (int i = 0; i < 5000; ++i) {
    allow_interrupt();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

TEST(Interrupt, AnOuterWatchIsHeardWithinAnInnerOne) {
  const InterruptWatch outer([] { return true; });
  const InterruptWatch inner([] { return false; });
  EXPECT_THROW(work_until_interrupted(), Interrupted);
  EXPECT_TRUE(outer.has_fired());
  EXPECT_FALSE(inner.has_fired());
}

TEST(Interrupt, AHelperStopsOnAYesThatOnlyTheOwnerGot) {
  const std::thread::id owner = std::this_thread::get_id();
  const InterruptWatch watch([&] { return std::this_thread::get_id() == owner; });
  const std::jthread helper([borrowed = InterruptWatch::current()] {
    const BorrowedWatch same(borrowed);
    EXPECT_THROW(work_until_interrupted(), Interrupted);
  });
  EXPECT_THROW(work_until_interrupted(), Interrupted);
}

}  // namespace
}  // namespace qlathe
