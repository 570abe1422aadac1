#include "interpose/track/watchdog.hpp"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <csignal>
#include <unordered_map>
#include <utility>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/runtime/threads.hpp"
#include "interpose/track/events.hpp"
#include "interpose/track/python_memory.hpp"
#include "interpose/track/rank_files.hpp"
#include "interpose/track/stack_sampling.hpp"
#include "interpose/track/thread_state.hpp"
#include "interpose/track/work_samples.hpp"

namespace mpireq::track {
namespace {

constexpr std::uint64_t second_ns = 1'000'000'000;
constexpr std::uint64_t period_ns = second_ns / 10;
// A loop that sleeps longer than this between polls is taken to be doing something else.
constexpr std::uint64_t longest_poll_gap_ns = 3 * second_ns;

pthread_t watchdog_thread;
sem_t wake;
bool running = false;
std::atomic<bool> watching;
auto&& threads_of_mpi = runtime::NeverDestroyed<std::vector<pid_t>>().value;
std::atomic<std::uint64_t> saves_asked;
std::atomic<std::uint64_t> saves_done;

// What the threads were seen to do in one period.
struct Activity {
  std::uint64_t progress = 0;  // a sum that changes with any
  bool waiting = false;        // one has stood in MPI for a while
  bool stalled = false;
  bool new_stacks = false;
};

// Copies the state each second: sooner at first, and less often where that would take over a
// thousandth of the time. A rank that only waits can spare a fiftieth.
class CopySchedule {
 public:
  void step(std::uint64_t now_ns, const Activity& activity) {
    if (std::exchange(progress_, activity.progress) != activity.progress) progress_ns_ = now_ns;
    const std::uint64_t gap_ns = std::clamp((activity.waiting ? 50 : 1000) * cost_ns_,
                                            second_ns - period_ns / 2, 30 * second_ns);
    const std::uint64_t asked = saves_asked;
    const bool must_sync = activity.stalled && now_ns >= next_sync_ns_;
    const bool urgent = asked != saves_done || must_sync || activity.new_stacks;
    if (now_ns - copied_ns_ < std::min(copied_ns_, gap_ns) && !urgent) return;
    const std::uint64_t began = runtime::nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    update_state_files(asked != 0 || activity.new_stacks || now_ns - progress_ns_ >= second_ns);
    cost_ns_ = runtime::nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began;
    copied_ns_ = now_ns;
    saves_done = asked;
    if (!must_sync) return;
    sync_state_files();
    next_sync_ns_ = now_ns + 30 * second_ns;
  }

 private:
  std::uint64_t progress_ = 0;
  std::uint64_t progress_ns_ = 0;  // when that last changed
  std::uint64_t copied_ns_ = 0;
  std::uint64_t cost_ns_ = 0;  // of the last copy
  std::uint64_t next_sync_ns_ = 0;
};

struct Observation {
  std::uint64_t since_first_poll_ns = 0;
  std::uint64_t since_last_poll_ns = 0;
  bool reported = false;
};

// Times are sums of periods that were seen to pass, so they are never too long, and a job that was
// suspended has not stalled. Returns whether the thread has just stalled.
bool observe(ThreadState& thread, Observation& seen, std::uint64_t step_ns) {
  const std::uint64_t calls = thread.calls;
  const std::uint64_t progress = thread.progress;
  const Call* call = thread.innermost_call();
  const bool same_call = calls == thread.seen_calls;
  seen.since_last_poll_ns = same_call ? seen.since_last_poll_ns + step_ns : 0;

  const auto* last = call ? call->stats.get() : thread.first_call->stats.get();
  const bool polling = last && (last->site->traits & state::trait::polls) &&
                       progress == thread.seen_progress && thread.id != 0 &&
                       (!same_call || seen.since_first_poll_ns > 0) &&
                       seen.since_last_poll_ns < longest_poll_gap_ns;
  thread.in_call_ns = call && same_call ? thread.in_call_ns + step_ns : 0;
  seen.since_first_poll_ns = polling ? seen.since_first_poll_ns + step_ns : 0;
  // Only up to its last poll: since then it may have gone back to work.
  const std::uint64_t polled_ns = runtime::span(seen.since_last_poll_ns, seen.since_first_poll_ns);
  thread.polling_ns = polled_ns;
  thread.seen_calls = calls;
  thread.seen_progress = progress;

  const std::uint64_t idle_ns = std::max<std::uint64_t>(thread.in_call_ns, polled_ns);
  if (idle_ns == 0) seen.reported = false;
  if (header->stall_ns > 0 && idle_ns >= header->stall_ns && last && !seen.reported) {
    seen.reported = true;
    publish(event::Stalled{*static_cast<const SiteStats*>(last), thread.in_call_ns < polled_ns});
    return true;
  }
  return false;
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
  for (const auto segment : arena.segments()) bytes += segment.size();
  return bytes;
}

void watch() {
  std::unordered_map<const ThreadState*, Observation> observations;
  std::uint64_t before_ns = update_times();
  StackSampling stacks(threads_of_mpi);
  WorkSamples work_samples;
  for (CopySchedule copies;;) {
    work_samples.step();
    const std::uint64_t due = runtime::nanoseconds(CLOCK_MONOTONIC) + period_ns;
    const timespec deadline{static_cast<time_t>(due / second_ns),
                            static_cast<long>(due % second_ns)};
    sem_clockwait(&wake, CLOCK_MONOTONIC, &deadline);
    if (!watching) return work_samples.step();
    const std::uint64_t now_ns = update_times();
    const std::uint64_t step_ns =
        std::min(now_ns - std::exchange(before_ns, now_ns), 3 * period_ns);
    // In this order, a thread of MPI's that ends meanwhile is taken for the program's.
    const std::uint64_t threads = runtime::count_threads();
    header->program_threads = runtime::span(runtime::count_alive(threads_of_mpi) + 1, threads);
    header->state_bytes = state_bytes();
    Activity activity;
    for (ThreadState* thread = all_threads(); thread; thread = thread->next) {
      if (observe(*thread, observations[thread], step_ns)) stacks.request_from_all_ranks();
      activity.progress += thread->seen_progress;
      activity.waiting |= thread->in_call_ns + thread->polling_ns >= second_ns;
      activity.stalled |= observations[thread].reported;
    }
    const std::uint64_t live = live_requests();
    extend_timeline(now_ns, live);
    // A rank that is about to die waits for its copy, and must not wait for stacks too.
    activity.new_stacks = saves_asked == saves_done && stacks.step(now_ns, step_ns);
    copies.step(now_ns, activity);
    if (!all_threads() || !all_threads()->next) continue;
    // Several threads can reach a peak together while none reaches its own.
    if (live > header->peak_live) header->peak_live = live;
    publish(event::NewPeak{live});
  }
}

void* run(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "mpireq");
  const runtime::ErrnoAndCancelGuard guard;
  try {
    watch();
  } catch (const std::exception& error) {
    watching = false;
    runtime::say("stalls are no longer watched for: ", error.what());
  }
  return nullptr;
}

}  // namespace

void start_watchdog(std::vector<pid_t> mpi_threads) {
  threads_of_mpi = std::move(mpi_threads);
  header->timeline_interval_ns = period_ns;
  find_python_layout();
  prepare_stack_sampling();
  sem_init(&wake, 0, 0);
  watching = true;
  // The thread inherits this mask, and so never takes a signal that is meant for the program.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  running = pthread_create(&watchdog_thread, nullptr, run, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (running) return;
  watching = false;
  note("no thread could be started to watch for stalls");
}

void stop_watchdog() {
  if (!std::exchange(running, false)) return;
  watching = false;
  sem_post(&wake);
  pthread_join(watchdog_thread, nullptr);
}

void save_state_now() {
  if (!watching || pthread_equal(pthread_self(), watchdog_thread)) return;
  const runtime::ErrnoAndCancelGuard guard;
  const std::uint64_t number = ++saves_asked;
  sem_post(&wake);
  const std::uint64_t limit_ns = runtime::nanoseconds(CLOCK_MONOTONIC) + second_ns / 2;
  while (saves_done < number && watching && runtime::nanoseconds(CLOCK_MONOTONIC) < limit_ns) {
    usleep(100);
  }
}

}  // namespace mpireq::track
