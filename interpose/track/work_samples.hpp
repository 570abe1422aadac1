// Under --trace: samples of where the threads that call MPI run outside it. For the watchdog.
#pragma once

#include <map>

#include "interpose/track/perf_sampler.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::track {

class WorkSamples {
 public:
  // Takes in what the kernel has sampled since the last time.
  void step();

 private:
  void add(const ThreadSnapshot& snapshot, std::int64_t thread, std::uint64_t tick);

  struct Sampled {
    pid_t id = 0;
    std::optional<PerfSampler> sampler;
  };
  std::map<const ThreadState*, Sampled> threads_;
  ModuleCache modules_;
  bool is_refused_ = false;
};

}  // namespace mpireq::track
