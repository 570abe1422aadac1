#include "interpose/track/stack_sampling.hpp"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <utility>

#include "interpose/runtime/clock.hpp"
#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/runtime/threads.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/rank_files.hpp"
#include "interpose/track/thread_state.hpp"
#include "report/format/stack_request.hpp"

namespace mpireq::track {
namespace {

constexpr std::uint64_t millisecond_ns = 1'000'000;
constexpr std::uint64_t idle_before_look_ns = 500 * millisecond_ns;
constexpr std::uint64_t idle_before_sampling_ns = 1000 * millisecond_ns;
constexpr std::uint64_t longest_sampling_gap_ns = 60'000 * millisecond_ns;
// Hosts' clocks differ, so this is generous. It keeps an old request from acting on a healthy job.
constexpr std::uint64_t oldest_request_ns = 60'000 * millisecond_ns;
// A thread that gets little processor time needs more rounds than samples.
constexpr int most_rounds = 10;

bool sampling_enabled = false;
std::uint64_t unloads_seen = 0;
// These outlive a watchdog, since a session may follow MPI_Finalize.
auto&& stack_records = runtime::NeverDestroyed<std::vector<state::ThreadStack*>>().value;
std::uint64_t samplings = 0;

// A walk takes the loader's lock, which a child that is forked meanwhile would find held for ever.
constinit std::mutex fork_mutex;

std::uint64_t rank_position() {
  std::uint64_t sum = 0;
  for (const ThreadState* thread = all_threads(); thread; thread = thread->next) {
    const state::SiteStats* last = thread->first_call->stats;
    sum += thread->progress;
    if (last && !(last->site->traits & state::trait::polls)) sum += thread->calls;
  }
  return sum;
}

// The kernel sees valgrind's registers and stacks, not the program's.
bool is_valgrind_loaded() {
  return std::ranges::any_of(runtime::Image::all(), [](const runtime::Image& image) {
    return image.name().find("/vgpreload_core") != std::string_view::npos;
  });
}

}  // namespace

void prepare_stack_sampling() {
  sampling_enabled = runtime::options().stacks && !is_valgrind_loaded();
  if (!sampling_enabled) return;
  unloads_seen = runtime::Image::unloads();
  const auto unlock = [] { fork_mutex.unlock(); };
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { fork_mutex.lock(); }, unlock, unlock);
}

void StackSampling::request_from_all_ranks() {
  if (!sampling_enabled) return;
  format::request_stacks(output_folder(), header->run.data());
  requested_ = true;
}

bool StackSampling::step(std::uint64_t now_ns, std::uint64_t step_ns) try {
  if (!sampling_enabled) return false;
  const std::uint64_t position = rank_position();
  idle_ns_ += step_ns;
  if (std::exchange(position_, position) != position) {
    idle_ns_ = sampled_at_idle_ns_ = 0;
    stored_while_idle_ = false;
    if (!may_stop_) threads_.clear();
    if (threads_.empty()) may_stop_ = false;
  }
  if (stored_while_idle_ && mark_ended_threads()) return true;
  if (threads_.empty()) look_for_request(now_ns);
  if (threads_.empty() && !is_due(now_ns)) return false;

  const std::unique_lock lock(fork_mutex, std::try_to_lock);
  if (!lock) return false;
  if (notice_unloaded_code()) {
    not_before_ns_ = now_ns + idle_before_look_ns;
    return false;
  }
  const std::uint64_t began = runtime::nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  if (threads_.empty()) begin();
  const bool done = take_samples();
  if (done) store();
  const std::uint64_t cost_ns = runtime::nanoseconds(CLOCK_THREAD_CPUTIME_ID) - began;
  spent_ns_ += cost_ns;
  last_cost_ns_ += cost_ns;
  return done;
} catch (const std::exception& error) {
  sampling_enabled = false;
  threads_.clear();
  runtime::say("stacks are no longer taken: ", error.what());
  return false;
}

// A reader must not count a parked thread that is gone. The others are then sampled anew.
bool StackSampling::mark_ended_threads() {
  bool any = false;
  for (state::ThreadStack* record : stack_records) {
    if (record->id == 0 || record->motion == state::Motion::ended) continue;
    if (tgkill(header->pid, static_cast<pid_t>(record->id), 0) == 0) continue;
    record->motion = state::Motion::ended;
    record->checksum = record->content_hash();
    any = true;
  }
  if (any) idle_ns_ = sampled_at_idle_ns_ = 0;
  return any;
}

// A job of any size asks its file server at most a thousand times a second.
void StackSampling::look_for_request(std::uint64_t now_ns) {
  if (idle_ns_ < idle_before_look_ns || now_ns < next_look_ns_) return;
  next_look_ns_ = now_ns + std::max(250, header->size) * millisecond_ns;
  const std::uint64_t asked = format::stack_request_time(output_folder(), header->run.data());
  requested_ |= std::exchange(last_request_, asked) != asked &&
                asked + oldest_request_ns > runtime::nanoseconds(CLOCK_REALTIME);
}

// Unasked, it spends a thousandth of the run, or a two-hundredth of a long time without progress.
bool StackSampling::is_due(std::uint64_t now_ns) const {
  if (now_ns < not_before_ns_) return false;
  const std::uint64_t gap_ns =
      std::clamp(sampled_at_idle_ns_, idle_before_sampling_ns, longest_sampling_gap_ns);
  const std::uint64_t waited_ns = idle_ns_ - sampled_at_idle_ns_;
  const bool affordable =
      spent_ns_ < 100 * millisecond_ns + now_ns / 1000 || waited_ns > 200 * last_cost_ns_;
  return requested_ || (waited_ns >= gap_ns && affordable);
}

// libunwind reads a library's tables directly. So keep away while the program unloads libraries.
bool StackSampling::notice_unloaded_code() {
  const std::uint64_t unloads = runtime::Image::unloads();
  if (std::exchange(unloads_seen, unloads) == unloads) return false;
  requested_ |= may_stop_ && !threads_.empty();
  threads_.clear();
  modules_.clear();
  forget_unwind_tables();
  return true;
}

void StackSampling::begin() {
  may_stop_ |= std::exchange(requested_, false);
  sampled_at_idle_ns_ = idle_ns_;
  last_cost_ns_ = 0;
  rounds_ = 0;
  for (const pid_t thread : runtime::other_threads()) {
    if (std::ranges::count(mpi_threads_, thread) == 0 || find_thread(thread)) {
      threads_.emplace_back(thread, modules_);
    }
  }
}

bool StackSampling::take_samples() {
  ++rounds_;
  bool done = true;
  for (ThreadSampler& thread : threads_) {
    if (!thread.done()) thread.sample(may_stop_);
    done &= thread.done() || thread.out_of_reach();
  }
  return done || rounds_ == most_rounds;
}

void StackSampling::store() {
  ++samplings;
  stored_while_idle_ = true;
  std::size_t used = 0;
  for (ThreadSampler& thread : threads_) {
    state::ThreadStack record = thread.result(may_stop_);
    record.sampling = samplings;
    record.checksum = record.content_hash();
    if (used == stack_records.size()) {
      stack_records.push_back(Arena::publish(arena.allocate<state::ThreadStack>()));
    }
    *stack_records[used++] = record;
  }
  for (state::ThreadStack* unused : std::span(stack_records).subspan(used)) unused->id = 0;
  threads_.clear();
}

}  // namespace mpireq::track
