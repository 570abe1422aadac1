// Several samples of one thread's stack, each by the least intrusive means that gives one.
#pragma once

#include <memory>
#include <vector>

#include "interpose/track/perf_sampler.hpp"
#include "interpose/track/python_stack.hpp"
#include "interpose/track/unwind.hpp"

namespace mpireq::track {

// For the watchdog's thread alone.
class ThreadSampler {
 public:
  static constexpr std::size_t wanted_samples = 4;

  ThreadSampler(pid_t thread, ModuleCache& modules);

  // Tries for one more. Call it at intervals. It starts a helper process only if it `may_stop`.
  void sample(bool may_stop);
  // Whether more calls of sample() would add nothing.
  bool done() const { return ended_ || samples_.size() >= wanted_samples; }
  // Whether the thread runs, and there is no way to look at it.
  bool out_of_reach() const { return out_of_reach_; }

  // With no frames if there was no sample.
  state::ThreadStack result(bool may_stop);

 private:
  struct Sample {
    Unwound stack;
    bool blocked = false;
    bool waits_in_openmp = false;
  };

  Sample walk(const ThreadSnapshot& snapshot, const PythonStack& python, bool blocked);
  void sample_running(const ThreadStatus& status, bool may_stop);
  bool runs_in_user_mode(const ThreadStatus& status) const;
  bool is_in_mpi() const;
  std::optional<ThreadSnapshot> stop_thread();
  void complete_blocked_stack(Sample& sample);
  state::Motion motion() const;

  pid_t thread_;
  ModuleCache& modules_;
  state::ThreadStack record_{};
  bool in_mpi_ = false;
  std::vector<Sample> samples_;
  std::unique_ptr<PerfSampler> asked_;
  PythonStack python_when_asked_;
  std::optional<ThreadStatus> since_blocked_;  // the first status that showed its latest block
  std::uint64_t system_ticks_ = 0;             // at the previous attempt
  bool woke_ = false;                          // it blocked anew between two samples
  bool seen_running_ = false;
  bool out_of_reach_ = false;
  bool ended_ = false;
};

}  // namespace mpireq::track
