// A thread that is stopped anywhere in the table, while it grows, holds no other up.
#include <gtest/gtest.h>
#include <malloc.h>

#include <csignal>
#include <random>
#include <thread>

#include "tests/tracker/tracking.hpp"

namespace mpireq::track {
namespace {

constexpr int trials = 400;

std::atomic<int> stops, resumptions;

void stand_still(int /*signal*/) {
  const int stop = ++stops;
  stops.notify_all();
  resumptions.wait(stop - 1);
}

// Both threads draw from one run of values, so they meet in the same new pages. One request in two
// stays live, which takes ever more records and segments.
void grow(SiteStats& stats, RequestArrayCache& cache) {
  static std::atomic<std::uint64_t> fresh = std::uint64_t{1} << 50;
  const std::uint64_t handle = fresh.fetch_add(32);
  create(stats, handle, 1);
  create(stats, handle + 1, 2);
  ASSERT_TRUE(take_in(cache, {&handle, 1}));
  ASSERT_EQ(cache[0].request()->envelope.tag, 1);
  complete(cache, 0);
}

TEST(StoppedThread, HoldsNoOtherUp) {
  make_state();
  mallopt(M_ARENA_MAX, 1);  // so that a malloc in the table would show
  std::signal(SIGUSR1, stand_still);
  SiteStats& stats = stats_at_line(1);
  const std::uint64_t live_before = live_requests();
  const std::size_t segments_before = arena.segments().size();

  std::uint64_t by_victim = 0;
  std::thread victim([&] {
    SiteStats& own = stats_at_line(2);
    sigevent event{.sigev_signo = SIGUSR1, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = gettid();
    timer_t timer{};
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    std::mt19937 random(1);
    for (int trial = 0; trial < trials; ++trial) {
      const itimerspec soon{.it_value = {.tv_nsec = 10'000 + static_cast<long>(random() % 20'000)}};
      timer_settime(timer, 0, &soon, nullptr);
      for (; stops == trial; ++by_victim) grow(own, this_thread_state->first_call->few);
    }
    timer_delete(timer);
  });

  // If this thread had to wait for the stopped one, the alarm would end the test.
  alarm(300);
  constexpr int each_time = 100;
  for (int trial = 0; trial < trials; ++trial) {
    stops.wait(trial);
    for (int count = 0; count < each_time; ++count) grow(stats, this_thread_state->first_call->few);
    ++resumptions;
    resumptions.notify_all();
  }
  victim.join();
  alarm(0);
  EXPECT_EQ(live_requests() - live_before, by_victim + trials * each_time);
  EXPECT_GT(arena.segments().size(), segments_before);
}

}  // namespace
}  // namespace mpireq::track
