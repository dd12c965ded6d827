#include "daemon/stream/stop_deadline.h"

#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>

#include "daemon/base/signals.h"

namespace ispd {
namespace {

void failAndThenHang() {
  StopDeadline deadline;
  catchStopSignals();
  std::raise(SIGTERM);
  try {
    deadline.runWithDuty([] { throw std::runtime_error("the pipe is full"); }, [] {});
  } catch (const std::runtime_error&) {
    std::this_thread::sleep_for(std::chrono::minutes(1));
  }
}

TEST(StopDeadlineDeathTest, GivesTheCauseOfAFailureThatNeverReachesMain) {
  if (std::getenv("ISPD_TEST_UNDER_QEMU"))
    GTEST_SKIP() << "QEMU 7.2 aborts when a forked process starts a thread";
  // The child starts afresh, since ThreadSanitizer lets one that is only forked start no thread.
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(failAndThenHang(), testing::ExitedWithCode(1), "error: the pipe is full");
}

}  // namespace
}  // namespace ispd
