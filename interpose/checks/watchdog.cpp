#include "interpose/checks/watchdog.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/stat.h>

#include <csignal>
#include <unordered_map>
#include <utility>

#include "interpose/checks/findings.hpp"
#include "interpose/checks/growth.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/track/lane.hpp"
#include "interpose/track/rank_files.hpp"

namespace mpireq::checks {
namespace {

using track::header;

constexpr std::uint64_t second_ns = 1'000'000'000;
constexpr std::uint64_t period_ns = second_ns / 10;
// A loop that sleeps longer than this between polls is taken to be doing something else.
constexpr std::uint64_t longest_poll_gap_ns = 3 * second_ns;
constexpr int most_ranks_that_speak = 8;

pthread_t thread;
sem_t stop;
bool running = false;
std::uint64_t threads_of_mpi = 0;

struct Observation {
  std::uint64_t since_first_poll_ns = 0;
  std::uint64_t since_last_poll_ns = 0;
  bool reported = false;
};

void report_stall(const track::Tally& tally, bool polling) {
  // The limit, not the time seen, so that all ranks put it alike.
  const double seconds = static_cast<double>(header->stall_ns) / second_ns;
  const auto message =
      fmt::format("no progress for {:g} s {} {}", seconds, polling ? "while polling with" : "in",
                  tally.where().called->name);
  record(Accusation{Check::stall, tally.site, message}.about(tally));
  track::flush_state_file();
  static bool spoke = false;
  if (!std::exchange(spoke, true) && track::take_turn("stall", most_ranks_that_speak)) {
    say_now(fmt::format("{}, at {} [stall]", message, track::locate(*tally.site)));
  }
}

// Times are sums of periods that were seen to pass, so they are never too long, and a job that was
// suspended has not stalled.
void observe(track::Lane& lane, Observation& seen, std::uint64_t step_ns) {
  const std::uint64_t calls = lane.calls;
  const std::uint64_t progress = lane.progress;
  const track::Call* call = lane.innermost_call();
  const bool same_call = calls == lane.seen_calls;
  seen.since_last_poll_ns = same_call ? seen.since_last_poll_ns + step_ns : 0;

  const auto* last = call ? call->tally.get() : lane.first_call->tally.get();
  const bool polling = last && (last->site->traits & state::trait::polls) &&
                       progress == lane.seen_progress && lane.id != 0 &&
                       (!same_call || seen.since_first_poll_ns > 0) &&
                       seen.since_last_poll_ns < longest_poll_gap_ns;
  lane.in_call_ns = call && same_call ? lane.in_call_ns + step_ns : 0;
  seen.since_first_poll_ns = polling ? seen.since_first_poll_ns + step_ns : 0;
  // Only up to its last poll: since then it may have gone back to work.
  const std::uint64_t polled_ns = runtime::span(seen.since_last_poll_ns, seen.since_first_poll_ns);
  lane.polling_ns = polled_ns;
  lane.seen_calls = calls;
  lane.seen_progress = progress;

  const std::uint64_t idle_ns = std::max<std::uint64_t>(lane.in_call_ns, polled_ns);
  if (idle_ns == 0) seen.reported = false;
  if (header->stall_ns > 0 && idle_ns >= header->stall_ns && last && !seen.reported) {
    seen.reported = true;
    report_stall(*static_cast<const track::Tally*>(last), lane.in_call_ns < polled_ns);
  }
}

void extend_timeline(std::uint64_t now_ns, std::uint64_t live) {
  auto& timeline = header->timeline;
  while (now_ns / header->timeline_interval_ns >= timeline.size()) {
    for (std::size_t index = 0; index < timeline.size(); ++index) {
      const std::size_t from = 2 * index;
      timeline[index] =
          from < timeline.size() ? std::max<std::uint64_t>(timeline[from], timeline[from + 1]) : 0;
    }
    header->timeline_interval_ns = 2 * header->timeline_interval_ns;
  }
  const std::size_t index = now_ns / header->timeline_interval_ns;
  timeline[index] = std::max<std::uint64_t>(timeline[index], live);
  header->timeline_length = index + 1;
}

std::uint64_t state_bytes() {
  std::uint64_t bytes = 0;
  for (const auto segment : track::arena.segments()) bytes += segment.size();
  return bytes;
}

void watch() {
  std::unordered_map<const track::Lane*, Observation> observations;
  std::uint64_t before_ns = track::update_times();
  for (std::uint64_t flushed_ns = 0;;) {
    const std::uint64_t due = runtime::nanoseconds(CLOCK_MONOTONIC) + period_ns;
    const timespec deadline{static_cast<time_t>(due / second_ns),
                            static_cast<long>(due % second_ns)};
    if (sem_clockwait(&stop, CLOCK_MONOTONIC, &deadline) == 0) return;

    const std::uint64_t now_ns = track::update_times();
    const std::uint64_t step_ns =
        std::min(now_ns - std::exchange(before_ns, now_ns), 3 * period_ns);
    header->program_threads = runtime::span(threads_of_mpi + 1, count_threads());
    header->state_bytes = state_bytes();
    bool stalled = false;
    for (track::Lane* lane = track::all_lanes(); lane; lane = lane->next) {
      observe(*lane, observations[lane], step_ns);
      stalled |= observations[lane].reported;
    }
    if (stalled && now_ns - flushed_ns > 30 * second_ns) {
      track::flush_state_file();
      flushed_ns = now_ns;
    }
    const std::uint64_t live = track::live_requests();
    extend_timeline(now_ns, live);
    if (!track::all_lanes() || !track::all_lanes()->next) continue;
    // Several threads can reach a peak together while none reaches its own.
    if (live > header->peak_live) header->peak_live = live;
    check_growth(live);
  }
}

void* run(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "mpireq");
  try {
    watch();
  } catch (const std::exception& error) {
    runtime::say(fmt::format("stalls are no longer watched for: {}", error.what()));
  }
  return nullptr;
}

}  // namespace

std::uint64_t count_threads() {
  struct stat status {};
  return stat("/proc/self/task", &status) == 0 ? runtime::span(2, status.st_nlink) : 0;
}

void start_watchdog(std::uint64_t mpi_threads) {
  threads_of_mpi = mpi_threads;
  header->timeline_interval_ns = period_ns;
  sem_init(&stop, 0, 0);
  // The thread inherits this mask, and so never takes a signal that is meant for the program.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  running = pthread_create(&thread, nullptr, run, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (!running) track::note("no thread could be started to watch for stalls");
}

void stop_watchdog() {
  if (!std::exchange(running, false)) return;
  sem_post(&stop);
  pthread_join(thread, nullptr);
}

}  // namespace mpireq::checks
