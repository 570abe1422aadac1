// A snapshot of a thread, which a short-lived helper process stops for a moment with ptrace.
#pragma once

#include <optional>

#include "interpose/track/thread_snapshot.hpp"

namespace mpireq::track {

// Whether a thread that is blocked in this call goes on with it after a stop, with the time that
// was left. Others fail with EINTR, or return what they have done so far.
bool resumes_after_stop(long system_call);

struct PtraceResult {
  std::optional<ThreadSnapshot> snapshot;
  bool forbidden = false;
};

// Waits for the helper, for a quarter of a second at most. The caller blocks all signals, and has
// seen that the thread is in user mode or in a call that resumes.
PtraceResult snapshot_by_ptrace(pid_t thread);

}  // namespace mpireq::track
