#include "interpose/track/thread_sampler.hpp"

#include <algorithm>

#include "interpose/track/openmp_wait.hpp"
#include "interpose/track/ptrace_snapshot.hpp"
#include "interpose/track/python_memory.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::track {
namespace {

constexpr int most_sampled_frames = state::ThreadStack::most_frames;

// A loop is at another instruction in each sample, so the innermost frame counts least.
std::size_t likeness(const std::vector<state::Frame>& one, const std::vector<state::Frame>& other) {
  if (one.empty() || other.empty() || one[0].module != other[0].module) return 0;
  if (!std::equal(one.begin() + 1, one.end(), other.begin() + 1, other.end())) return 0;
  return ThreadSampler::wanted_samples + (one[0] == other[0] ? 1 : 0);
}

}  // namespace

// The counts come before the first sample, so any call that overlaps the samples shows in them.
ThreadSampler::ThreadSampler(pid_t thread, ModuleCache& modules)
    : thread_(thread), modules_(modules) {
  record_.id = thread;
  if (const ThreadState* state = find_thread(thread)) {
    record_.calls = state->calls;
    record_.progress = state->progress;
    record_.busy = state->first_call->busy;
    record_.has_called_mpi = 1;
  }
}

void ThreadSampler::sample(bool may_stop) {
  if (const auto snapshot = asked_ ? asked_->next() : std::nullopt) {
    asked_.reset();
    samples_.push_back(walk(*snapshot, python_when_asked_, false));
  }
  const auto status = thread_status(thread_);
  ended_ = !status;
  if (done()) return;
  if (!since_blocked_ || since_blocked_->times_blocked != status->times_blocked) {
    woke_ = since_blocked_.has_value();
    since_blocked_ = status;
  }
  if (const auto blocked = snapshot_if_blocked(thread_)) {
    samples_.push_back(walk(blocked->snapshot, python_frames_of(thread_), true));
  } else {
    sample_running(*status, may_stop);
  }
  system_ticks_ = status->system_ticks;
}

void ThreadSampler::sample_running(const ThreadStatus& status, bool may_stop) {
  seen_running_ = true;
  if (asked_) return;
  // A seccomp filter may end the process for a call that it does not allow.
  if (!status.filtered) asked_ = std::make_unique<PerfSampler>(thread_, PerfSampler::at_once());
  python_when_asked_ = python_frames_of(thread_);
  if (asked_ && !asked_->refused()) return;
  asked_.reset();
  out_of_reach_ |= !may_stop;
  if (out_of_reach_ || !runs_in_user_mode(status)) return;
  if (const auto snapshot = stop_thread()) {
    samples_.push_back(walk(*snapshot, python_when_asked_, false));
  }
}

// A thread that is called running may be half way through a write() that it has blocked in, or a
// long read() of a device. A stop would cut either short. MPI's own calls of the kernel are polls.
bool ThreadSampler::runs_in_user_mode(const ThreadStatus& status) const {
  return status.user_ticks != since_blocked_->user_ticks &&
         (status.system_ticks == system_ticks_ || is_in_mpi());
}

bool ThreadSampler::is_in_mpi() const {
  const ThreadState* state = find_thread(thread_);
  return state && state->first_call->busy != 0;
}

std::optional<ThreadSnapshot> ThreadSampler::stop_thread() {
  const auto status = thread_status(thread_);
  if (!status || status->times_blocked != since_blocked_->times_blocked) return std::nullopt;
  auto result = status->traced ? PtraceResult{.forbidden = true} : snapshot_by_ptrace(thread_);
  out_of_reach_ = result.forbidden;
  if (const auto after = thread_status(thread_)) since_blocked_ = after;  // A stop counts too.
  return std::move(result.snapshot);
}

// /proc does not give the frame pointer, which unoptimised code needs.
void ThreadSampler::complete_blocked_stack(Sample& sample) {
  const auto blocked = snapshot_if_blocked(thread_);
  if (!blocked || !resumes_after_stop(blocked->system_call)) return;
  if (const auto snapshot = stop_thread()) {
    sample.stack = walk(*snapshot, python_frames_of(thread_), true).stack;
  }
}

ThreadSampler::Sample ThreadSampler::walk(const ThreadSnapshot& snapshot, const PythonStack& python,
                                          bool blocked) {
  Sample sample{.stack = unwind_from(snapshot.registers, {snapshot.stack_pointer(), snapshot.stack},
                                     most_sampled_frames, modules_),
                .blocked = blocked};
  sample.waits_in_openmp = waits_in_openmp(sample.stack, snapshot.instruction(), blocked);
  in_mpi_ |= is_in_mpi();
  if (!python.frames.empty()) {
    sample.stack.frames = with_python_frames(sample.stack.frames, python.frames);
    sample.stack.truncated = python.truncated;
  }
  return sample;
}

state::Motion ThreadSampler::motion() const {
  if (ended_) return state::Motion::ended;
  if (samples_.size() >= wanted_samples && !woke_ && !in_mpi_ && record_.busy == 0 &&
      std::ranges::all_of(samples_, &Sample::waits_in_openmp)) {
    return state::Motion::parked;
  }
  return seen_running_ ? state::Motion::moving : state::Motion::blocked;
}

state::ThreadStack ThreadSampler::result(bool may_stop) {
  record_.motion = motion();
  if (ended_) return record_;
  if (samples_.empty() && out_of_reach_ && may_stop) {
    note(
        "the stack of a running thread could not be taken, because perf_event_open and ptrace are "
        "both forbidden here, or a debugger is attached");
  }
  // Python's frames are read from memory, which nothing forbids.
  if (samples_.empty()) samples_.push_back({.stack = {.frames = python_frames_of(thread_).frames}});

  Sample& usual = *std::ranges::max_element(samples_, {}, [&](const Sample& sample) {
    std::size_t sum = 0;
    for (const Sample& other : samples_) sum += likeness(sample.stack.frames, other.stack.frames);
    return sum;
  });
  if (may_stop && usual.stack.truncated && record_.motion == state::Motion::blocked && !woke_) {
    complete_blocked_stack(usual);
  }
  const auto& frames = usual.stack.frames;
  record_.depth = std::min(frames.size(), record_.frames.size());
  record_.truncated = usual.stack.truncated || record_.depth < frames.size();
  std::copy_n(frames.begin(), record_.depth, record_.frames.begin());
  return record_;
}

}  // namespace mpireq::track
