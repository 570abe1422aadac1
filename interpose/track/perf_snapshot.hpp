// A snapshot of a running thread, which the kernel takes in a timer interrupt. The thread gets no
// signal and is not stopped.
#pragma once

#include <optional>

#include "interpose/track/thread_snapshot.hpp"

namespace mpireq::track {

class PerfSnapshot {
 public:
  // Asks for one, as soon as the thread has run a little in user mode. Keeps no descriptor.
  explicit PerfSnapshot(pid_t thread);
  ~PerfSnapshot();
  PerfSnapshot(const PerfSnapshot&) = delete;
  PerfSnapshot& operator=(const PerfSnapshot&) = delete;

  bool refused() const { return mapping_ == nullptr; }
  // None until it has been taken.
  std::optional<ThreadSnapshot> result() const;

 private:
  void* mapping_ = nullptr;
};

}  // namespace mpireq::track
