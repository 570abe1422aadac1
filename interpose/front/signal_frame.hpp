// The frame that the kernel has built for a signal on an alternate stack, and its way back to the
// stack where it would have lain without us.
#pragma once

#include <csignal>
#include <cstddef>
#include <cstdint>

namespace mpireq::front {

class SignalFrame {
 public:
  // `start` is the stack pointer that the handler was entered with.
  SignalFrame(std::uintptr_t start, const siginfo_t& info, const ucontext_t& context);

  // Whether the kernel itself called the handler, and changed stacks for it.
  bool changed_stacks() const { return size_ != 0; }
  bool fits_on_interrupted_stack() const;
  // Returns the distance from the frame to its copy there.
  std::uintptr_t copy_to_interrupted_stack() const;

 private:
  const ucontext_t& context_;
  std::uintptr_t start_;
  std::size_t size_ = 0;
  std::uintptr_t distance_ = 0;
};

}  // namespace mpireq::front
