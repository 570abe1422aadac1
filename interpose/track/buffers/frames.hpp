// Tells when the stack frame that holds a buffer has returned.
#pragma once

#include <array>

#include "interpose/track/thread_state.hpp"
#include "interpose/track/unwind.hpp"

namespace mpireq::track {

// While a frame lives, the return addresses above it stay as they are.
struct FrameMark {
  std::int64_t thread = 0;  // 0: not on the stack of the thread that posted it
  // The outermost return address. It tells apart the stacks of a thread's coroutines.
  const void* stack = nullptr;
  std::array<StackWord, 4> above{};  // where there are fewer, the last is repeated

  bool is_this_threads() const {
    return thread != 0 && this_thread_state && this_thread_state->id == thread;
  }
  // Another thread's frame is taken to live.
  bool has_returned() const;
};

// Each may unwind, so `buffer_mutex` must not be held.
void mark_frame(const Call& call, std::uintptr_t address, FrameMark& mark);
const void* current_stack(const Call& call);

}  // namespace mpireq::track
