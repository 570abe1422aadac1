// The progress bar, on a pseudo-terminal.
#include <gtest/gtest.h>
#include <pty.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <string>
#include <thread>

#include "report/view/terminal.hpp"

namespace mpireq::view {
namespace {

// What reaches a terminal of this type while three files are read, each slowly enough to show.
std::string drawn_on(const char* type) {
  setenv("TERM", type, 1);  // NOLINT(concurrency-mt-unsafe)
  int ours = -1;
  int theirs = -1;
  EXPECT_EQ(openpty(&ours, &theirs, nullptr, nullptr, nullptr), 0);
  const int original = dup(STDERR_FILENO);
  dup2(theirs, STDERR_FILENO);
  close(theirs);
  {
    Progress progress(3);
    for (int file = 0; file < 3; ++file) {
      std::this_thread::sleep_for(Progress::period);
      progress.advance();
    }
  }
  dup2(original, STDERR_FILENO);
  close(original);

  std::string text;
  std::array<char, 256> part{};
  for (ssize_t got = 0; (got = read(ours, part.data(), part.size())) > 0;) {
    text.append(part.data(), got);
  }
  close(ours);
  return text;
}

TEST(Progress, FillsOneLineAndWipesIt) {
  EXPECT_EQ(drawn_on("xterm"),
            "\rreading [##########....................] 1/3 ranks"
            "\rreading [####################..........] 2/3 ranks"
            "\rreading [##############################] 3/3 ranks"
            "\r\x1b[K");
}

TEST(Progress, SparesATerminalThatTakesNoEscapes) { EXPECT_EQ(drawn_on("dumb"), ""); }

TEST(Progress, StaysOutOfALog) {
  setenv("TERM", "xterm", 1);  // NOLINT(concurrency-mt-unsafe)
  testing::internal::CaptureStderr();
  {
    Progress progress(1);
    std::this_thread::sleep_for(Progress::period);
    progress.advance();
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace mpireq::view
