// Linked as a back end is, with interpose/mpi/static_guards.cpp.
#include <gtest/gtest.h>

#include <csignal>

namespace {

volatile std::sig_atomic_t handled = 0;

int handled_during_inner() {
  static const int seen = (std::raise(SIGUSR1), handled);
  return seen;
}

TEST(StaticGuards, ASignalWaitsForTheOutermostInitialisation) {
  const auto earlier = std::signal(SIGUSR1, [](int) { handled = 1; });
  static const int seen = (handled_during_inner(), handled);
  EXPECT_EQ(handled_during_inner(), 0);
  EXPECT_EQ(seen, 0);
  EXPECT_EQ(handled, 1);
  std::signal(SIGUSR1, earlier);
}

}  // namespace
