// The registers and the top of the stack of another thread, and what /proc tells of it.
#pragma once

#include <sys/types.h>
#include <ucontext.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace mpireq::track {

struct ThreadSnapshot {
  static constexpr std::size_t most_stack_bytes = 49'152;

  ucontext_t registers{};
  std::vector<std::byte> stack;  // from the stack pointer up
  std::uint64_t time_ns = 0;     // of CLOCK_MONOTONIC_RAW, if a PerfSampler took it

  std::uintptr_t stack_pointer() const;
  std::uintptr_t instruction() const;
};

// Of this process, through the kernel. Stops at the first page that cannot be read, and returns the
// number of bytes. Allocates nothing.
std::size_t read_memory(std::uintptr_t address, std::span<std::byte> into);

struct BlockedThread {
  long system_call = -1;  // none, as in a page fault
  ThreadSnapshot snapshot;
};

// Without touching the thread; none if it is running. The kernel gives only the stack pointer and
// the instruction, so a walk ends at a frame that needs another register.
std::optional<BlockedThread> snapshot_if_blocked(pid_t thread);

struct ThreadStatus {
  std::uint64_t times_blocked = 0;  // voluntary context switches
  std::uint64_t user_ticks = 0, system_ticks = 0;
  bool traced = false;    // as by a debugger
  bool filtered = false;  // by seccomp
};

// None if the thread has ended.
std::optional<ThreadStatus> thread_status(pid_t thread);

}  // namespace mpireq::track
