// The sampled time of a site against its exact time, by a clock that the test moves.
#include "interpose/track/wait_timer.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <vector>

namespace {

using mpireq::track::WaitTimer;
using Random = std::mt19937_64;
// The nanoseconds of a call, or of the work before it, by its number.
using Pattern = std::function<std::uint64_t(std::uint64_t, Random&)>;

constexpr std::uint64_t us = 1000, ms = 1000 * us;

struct Outcome {
  double exact = 0, estimated = 0, calls = 0, timed = 0, taken = 0;
  double quick = 0, charged_to_quick = 0;  // of the calls of under a microsecond
  int long_waits = 0, caught = 0;
  std::uint64_t longest_added_up = 0;
};

// A loop of one thread, with a site for each of `waits`. Gives the outcome of the first.
Outcome simulate(unsigned seed, std::uint64_t tick_ns, const Pattern& work,
                 const std::vector<Pattern>& waits, std::uint64_t calls) {
  Random random(seed);
  std::vector<WaitTimer> timers(waits.size());
  std::vector<Outcome> outcomes(waits.size());
  std::uint64_t now = random() % (10 * ms);
  std::uint64_t known = 0;
  const auto tick = [&] { return now / tick_ns; };
  const auto make_call = [&](WaitTimer& timer, Outcome& outcome, std::uint64_t own) {
    const bool skipped = timer.skips(tick);
    now += own;
    outcome.exact += static_cast<double>(own);
    outcome.quick += own < us ? static_cast<double>(own) : 0;
    outcome.calls += 1;
    outcome.long_waits += own >= 10 * ms ? 1 : 0;
    if (skipped && !timer.has_ticked(tick())) return;
    outcome.timed += 1;
    if (!skipped && timer.adds_up(own, tick)) {
      outcome.longest_added_up = std::max(outcome.longest_added_up, own);
      return;
    }
    const auto times = timer.take(
        {now - known - (skipped ? 0 : own), now - known, skipped, tick(), tick_ns / us, us});
    known += times.all;
    outcome.estimated += static_cast<double>(times.all);
    outcome.charged_to_quick += own < us ? static_cast<double>(times.charged) : 0;
    outcome.taken += 1;
    outcome.caught += own >= 10 * ms && times.own >= own - 16 * us ? 1 : 0;
  };
  for (std::uint64_t call = 0; call < calls; ++call) {
    now += work(call, random);
    for (std::size_t site = 0; site < waits.size(); ++site) {
      make_call(timers[site], outcomes[site], waits[site](call, random));
    }
  }
  return outcomes[0];
}

// Quick calls alone are skipped from the 500,000th on, for each millisecond of a tick.
Outcome simulate(unsigned seed, std::uint64_t tick_ns, const Pattern& work, const Pattern& wait) {
  return simulate(seed, tick_ns, work, {wait}, 800'000 + 7 * tick_ns / 10);
}

std::uint64_t quick(std::uint64_t /*call*/, Random& random) { return 80 + random() % 40; }

Pattern rare(std::uint64_t one_in, std::uint64_t ns) {
  return [=](std::uint64_t call, Random& random) {
    return random() % one_in == 0 ? ns : quick(call, random);
  };
}

// Of each `period` calls, the last `length` are slow.
Pattern bursts(std::uint64_t period, std::uint64_t length, std::uint64_t ns) {
  return [=](std::uint64_t call, Random& random) {
    return call % period >= period - length ? ns : quick(call, random);
  };
}

// As in a virtual machine: a thousand times a second, 10 to 40 us are lost.
Pattern interrupted(const Pattern& pattern) {
  return [=](std::uint64_t call, Random& random) {
    const std::uint64_t ns = pattern(call, random);
    return ns + (random() % ms < ns ? 10 * us + random() % (30 * us) : 0);
  };
}

void expect_close(const Pattern& work, const Pattern& wait) {
  for (unsigned seed = 0; const std::uint64_t tick_ns : {1 * ms, 4 * ms, 10 * ms}) {
    const Outcome outcome = simulate(++seed, tick_ns, work, wait);
    EXPECT_NEAR(outcome.estimated / outcome.exact, 1, 0.03) << "tick " << tick_ns;
    EXPECT_EQ(outcome.caught, outcome.long_waits) << "tick " << tick_ns;
  }
}

TEST(WaitTimer, MostQuickCallsAreNotTimed) {
  const Outcome outcome = simulate(1, ms, quick, {quick}, 5'000'000);
  EXPECT_LT(outcome.timed - 500'000, 0.05 * outcome.calls);
  EXPECT_NEAR(outcome.estimated / outcome.exact, 1, 0.003);
}

TEST(WaitTimer, Interruptions) {
  const Pattern work = interrupted(bursts(1, 1, 250));
  expect_close(work, interrupted(quick));
  expect_close(work, interrupted(rare(5000, 40 * us)));
}

TEST(WaitTimer, SitesOfOneLoop) {
  const Pattern other = bursts(1, 1, 400);
  for (unsigned seed = 0; seed < 3; ++seed) {
    const Outcome outcome =
        simulate(seed, ms, quick, {rare(8000, 100 * us), other, other, other}, 1'500'000);
    EXPECT_NEAR(outcome.estimated / outcome.exact, 1, 0.03) << "seed " << seed;
    EXPECT_LT(outcome.timed, outcome.calls);
  }
}

TEST(WaitTimer, WaitsOfUnderATickInAShortRun) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Outcome outcome = simulate(seed, 4 * ms, quick, {rare(200'000, 3 * ms)}, 600'000);
    EXPECT_NEAR(outcome.estimated / outcome.exact, 1, 0.03) << "seed " << seed;
  }
}

TEST(WaitTimer, SlowCallsAreNotChargedWithTheQuickOnesBefore) {
  for (const std::uint64_t ns : {5 * us, 20 * us}) {
    const Outcome outcome = simulate(1, 10 * ms, quick, {bursts(31, 1, ns)}, 600'000);
    EXPECT_LT(outcome.taken / outcome.calls, 0.2);
    EXPECT_NEAR(outcome.charged_to_quick / outcome.quick, 1, 0.03) << ns;
  }
}

TEST(WaitTimer, NoLongCallIsAddedUpAfterASlowPhase) {
  const Pattern wait = [later = rare(5000, 20 * us)](std::uint64_t call, Random& random) {
    return call < 20'000 ? 15 * us : later(call, random);
  };
  EXPECT_LT(simulate(1, 10 * ms, quick, {wait}, 200'000).longest_added_up, 16 * us);
}

TEST(WaitTimer, InDoubtMostCallsAreOnlyAddedUp) {
  const Outcome outcome = simulate(1, 4 * ms, rare(1000, 200 * us), quick);
  EXPECT_GT(outcome.timed / outcome.calls, 0.9);
  EXPECT_LT(outcome.taken / outcome.calls, 0.1);
  EXPECT_NEAR(outcome.estimated / outcome.exact, 1, 0.001);
}

TEST(WaitTimer, CallsThatAreFarApartAreAllTimed) {
  const Outcome outcome = simulate(1, 4 * ms, bursts(1, 1, 10 * us), rare(1000, 50 * us));
  EXPECT_EQ(outcome.estimated, outcome.exact);
}

TEST(WaitTimer, RareWaits) {
  for (const auto& [one_in, ns] : {std::pair{100U, 2 * us},
                                   {1000, 12 * us},
                                   {5000, 40 * us},
                                   {10'000, 100 * us},
                                   {100'000, 2 * ms},
                                   {300'000, 10 * ms},
                                   {500'000, 1000 * ms}}) {
    SCOPED_TRACE(ns);
    expect_close(quick, rare(one_in, ns));
  }
}

TEST(WaitTimer, PeriodicWaits) {
  for (const auto& [period, ns] : {std::pair{2U, 1 * us},
                                   {64, 5 * us},
                                   {256, 30 * us},
                                   {4096, 500 * us},
                                   {200'000, 10 * ms}}) {
    SCOPED_TRACE(ns);
    expect_close(quick, bursts(period, 1, ns));
  }
}

TEST(WaitTimer, BurstsOfWaits) {
  for (const auto& [length, ns] :
       {std::pair{5000U, 3 * us}, {500, 15 * us}, {50, 200 * us}, {5, 11 * ms}}) {
    SCOPED_TRACE(ns);
    expect_close(quick, bursts(300'000, length, ns));
  }
}

TEST(WaitTimer, LongWorkIsNotTakenForAWait) {
  for (const std::uint64_t ns : {50 * us, 3 * ms, 50 * ms}) {
    SCOPED_TRACE(ns);
    expect_close(rare(50'000, ns), quick);
    expect_close(rare(1000, ns), quick);
    expect_close(rare(50'000, ns), rare(200'000, 10 * ms));
  }
}

}  // namespace
