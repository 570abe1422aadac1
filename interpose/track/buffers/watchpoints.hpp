// Hardware watchpoints on a few words of the buffers of active operations. The kernel notes each
// hit in a ring, with no signal, and the thread looks there when it next calls MPI.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "interpose/track/buffers/buffers.hpp"
#include "interpose/track/perf_sampler.hpp"

namespace mpireq::track {

// One thread's. Setting one takes tens of microseconds, so ever fewer of a site's operations get
// any.
class Watchpoints {
 public:
  // For a use that this thread has just activated. It needs `buffer_mutex` held.
  static void consider(ThreadState& thread, Use& use);
  // The use is no longer active. It needs `buffer_mutex` held.
  static void forget(Use& use);

  bool is_idle() const { return is_idle_; }
  // Around the thread's outermost call. Hits between the two are MPI's own.
  void report_hits(const Call& call);
  void resume();
  // Once a program has tested a request, its compiler may load the buffer ahead of the `if`.
  void stop_watching_reads(const Call& call);

 private:
  struct Slot {
    Use* use = nullptr;  // `buffer_mutex` guards it
    PerfSampler::Trigger trigger;
    bool is_near_edge = false;
    bool is_new = false;
    std::optional<PerfSampler> sampler;
  };

  Slot* free_slot();
  static void choose_word(Slot& slot, const Use& use, std::uint64_t choice);
  static const state::Site* site_of_hit(const Slot& slot, const ThreadSnapshot& hit);

  std::array<Slot, 4> slots_;  // as many as x86-64 and most AArch64 processors have
  bool is_idle_ = true;
};

}  // namespace mpireq::track
