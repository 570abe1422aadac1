// Decides when the stacks of the program's threads are taken, and keeps them in the state.
// docs/stacks.md gives the rules.
#pragma once

#include <list>
#include <vector>

#include "interpose/track/thread_sampler.hpp"

namespace mpireq::track {

// On a thread of the program's, before the watchdog starts: this may wait for the dynamic loader,
// which the watchdog must not.
void prepare_stack_sampling();

// For the watchdog's thread alone.
class StackSampling {
 public:
  explicit StackSampling(const std::vector<pid_t>& mpi_threads) : mpi_threads_(mpi_threads) {}

  // Once in each of the watchdog's periods. Returns whether the stored stacks have changed.
  bool step(std::uint64_t now_ns, std::uint64_t step_ns);

  // A thread of this rank has stalled. Asks all ranks of the run, this one included.
  void request_from_all_ranks();

 private:
  bool mark_ended_threads();
  void look_for_request(std::uint64_t now_ns);
  bool is_due(std::uint64_t now_ns) const;
  bool notice_unloaded_code();
  void begin();
  bool take_samples();
  void store();

  const std::vector<pid_t>& mpi_threads_;
  ModuleCache modules_;
  std::list<ThreadSampler> threads_;  // empty between samplings
  int rounds_ = 0;
  bool stored_while_idle_ = false;  // and the rank has made no progress since

  std::uint64_t position_ = 0;  // changes with any MPI call but a poll that finds nothing
  std::uint64_t idle_ns_ = 0;   // since that last changed
  std::uint64_t sampled_at_idle_ns_ = 0;
  std::uint64_t not_before_ns_ = 0;
  std::uint64_t spent_ns_ = 0;  // of this thread's processor time
  std::uint64_t last_cost_ns_ = 0;

  std::uint64_t next_look_ns_ = 0;
  std::uint64_t last_request_ = 0;
  bool requested_ = false;  // and not yet begun
  bool may_stop_ = false;   // from a request until the rank makes progress
};

}  // namespace mpireq::track
