#include "sim/machine/thread_pool.h"

#include <gtest/gtest.h>

#include "base/per_thread.h"

namespace ascsim::machine {
namespace {

// The pauses pass through the moment at which an idle thread stops spinning and falls asleep.
TEST(ThreadPool, AnOfferIsTakenWheneverItComes) {
  using Clock = std::chrono::steady_clock;
  ThreadPool pool;
  for (int round = 0; round < 400; ++round) {
    for (const auto end = Clock::now() + std::chrono::nanoseconds(250 * round); Clock::now() < end;) {
    }
    std::atomic<bool> taken = false;
    const auto patience = Clock::now() + std::chrono::seconds(60);
    pool.share(2, [&](uint32_t index) {
      if (index == 1) taken = true;
      while (!taken && Clock::now() < patience) std::this_thread::yield();
    });
    ASSERT_TRUE(taken) << "in round " << round;
  }
}

TEST(PerThread, EachThreadHasItsOwnUntilItEnds) {
  static const PerThread<std::shared_ptr<int>> held;
  const auto value = std::make_shared<int>();
  std::thread([&] {
    held.get() = value;
    EXPECT_EQ(value.use_count(), 2);
  }).join();
  EXPECT_EQ(held.get(), nullptr);
  EXPECT_EQ(value.use_count(), 1);
}

}  // namespace
}  // namespace ascsim::machine
