#include "report/view/view.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <system_error>
#include <thread>
#include <utility>

#include "report/format/stack_request.hpp"
#include "report/view/open_run.hpp"
#include "report/view/terminal.hpp"
#include "report/watch/frame.hpp"

namespace mpireq::view {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto longest_wait = 10s;  // with a job that has only just been launched
constexpr auto stack_request_gap = 5s;
constexpr const char* clear_screen = "\x1b[H\x1b[J";
constexpr const char* cut_long_lines = "\x1b[?7l";
constexpr const char* wrap_long_lines = "\x1b[?7h";

analyse::Run await_run(const Options& options, symbolize::Symbolizer& symbolizer) {
  for (const auto deadline = Clock::now() + longest_wait; Clock::now() < deadline;) {
    try {
      return open_run(options, symbolizer);
    } catch (const std::runtime_error&) {
      std::this_thread::sleep_for(500ms);
    }
  }
  return open_run(options, symbolizer);
}

// The terminal is left as it was after each frame, so Ctrl-C needs no handler.
void draw(const analyse::Run& run, watch::Rates& rates) {
  const bool terminal = is_terminal(stdout);
  watch::Room room;
  if (winsize size{}; terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 1) {
    room = {size.ws_col, size.ws_row - 1U};
  }
  room.lines /= std::ranges::count_if(run.jobs, &analyse::Job::running);
  if (terminal) std::printf("%s%s", clear_screen, cut_long_lines);
  render::Page page(stdout, wants_colour(stdout));
  const std::chrono::duration<double> now = Clock::now().time_since_epoch();
  for (const analyse::Job& job : run.jobs) {
    if (job.running()) watch::write_frame(page, job, rates.measure(job, now.count()), room);
  }
  std::fputs(terminal ? wrap_long_lines : "\n", stdout);
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

}  // namespace

analyse::Run follow(Options options, symbolize::Symbolizer& symbolizer) {
  std::setvbuf(stdout, nullptr, _IOFBF, BUFSIZ);  // a frame drawn line by line would flicker
  watch::Rates rates;
  const bool collects = std::exchange(options.collect, false);
  auto next_request = Clock::now();
  for (bool drawn = false;; drawn = true) {
    const auto began = Clock::now();
    analyse::Run run = drawn ? open_run(options, symbolizer) : await_run(options, symbolizer);
    if (std::ranges::none_of(run.jobs, &analyse::Job::running)) {
      if (drawn) unlink(format::stack_request_path(run.folder, run.id).c_str());
      if (drawn && is_terminal(stdout)) std::fputs(clear_screen, stdout);
      options.collect = collects;
      return collects ? open_run(options, symbolizer) : std::move(run);
    }
    options.run = run.id;
    if (began >= next_request) {
      format::request_stacks(run.folder, run.id);
      next_request = began + stack_request_gap;
    }
    draw(run, rates);
    // A large job is read less often, so that the viewer leaves it the node and the file system.
    const auto reading = drawn ? Clock::now() - began : Clock::duration();
    std::this_thread::sleep_for(std::max<Clock::duration>(1s, 4 * reading));
  }
}

}  // namespace mpireq::view
