// Snapshots of a running thread, which the kernel takes in an interrupt. The thread gets no signal
// and is not stopped.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

#include "interpose/track/thread_snapshot.hpp"

struct perf_event_mmap_page;

namespace mpireq::track {

class PerfSampler {
 public:
  struct Trigger {
    std::uint64_t period_ns = 0;  // of the thread's time in user mode; 0 for a watchpoint
    std::uintptr_t address = 0;   // a multiple of `length`
    std::uint64_t length = 0;     // 1, 2, 4 or 8
    bool on_reads = false;        // as well as on writes
    int most_samples = 0;         // then it turns itself off; 0 for no limit
    std::uint32_t stack_bytes = 0;
    std::size_t ring_bytes = 65'536;  // a power of two, and a multiple of any page size
  };

  // One snapshot, as soon as the thread has run a little.
  static Trigger at_once() {
    return {
        .period_ns = 100'000, .most_samples = 1, .stack_bytes = ThreadSnapshot::most_stack_bytes};
  }

  // Keeps no descriptor.
  PerfSampler(pid_t thread, const Trigger& trigger);
  ~PerfSampler();
  PerfSampler(const PerfSampler&) = delete;
  PerfSampler& operator=(const PerfSampler&) = delete;

  bool refused() const { return page_ == nullptr; }
  int error() const { return error_; }  // errno's value

  bool has_next() const;
  // The oldest that has been taken and not yet read.
  std::optional<ThreadSnapshot> next();
  // Drops all those.
  void discard();

 private:
  void read(std::uint64_t position, void* into, std::size_t size) const;

  perf_event_mmap_page* page_ = nullptr;
  std::size_t ring_bytes_;
  int error_ = 0;
};

}  // namespace mpireq::track
