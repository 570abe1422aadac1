// A lock for short stays. A request takes it several times, and std::mutex would double that cost.
#pragma once

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/likely.hpp"

namespace mpireq::runtime {

// A signal handler may call MPI, or exit, or jump away, while its thread holds one. That lock is
// then never released. So lock() throws where it would wait for ever, and tracking stops.
// A thread holds one at a time.
//
// Most ranks call MPI from one thread. Until a second one wants any of these locks, the first takes
// them without an atomic exchange. The second then has the kernel put a barrier into every thread.
class Mutex {
 public:
  void lock() {
    const void* self = __builtin_thread_pointer();
    if (likely(favoured.load(std::memory_order_relaxed) == self) &&
        likely(!favoured_holder.load(std::memory_order_relaxed))) {
      favoured_holder.store(self, std::memory_order_relaxed);
      std::atomic_signal_fence(std::memory_order_seq_cst);
      if (likely(favoured.load(std::memory_order_relaxed) == self)) return;
      favoured_holder.store(nullptr, std::memory_order_release);
    }
    lock_atomically();
  }

  // Before any lock is taken.
  static void favour_this_thread() {
    const long commands = syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0);
    if (commands <= 0 || (commands & MEMBARRIER_CMD_GLOBAL) == 0) return;
    is_shared = false;
    favoured = __builtin_thread_pointer();
  }

  void unlock() {
    if (likely(holds_as_favoured()))
      return favoured_holder.store(nullptr, std::memory_order_release);
    taken_.store(false, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    held_here = false;
  }

  // Code that it guards may end in a hooked free().
  static bool is_held_here() { return held_here || holds_as_favoured(); }

 private:
  static bool holds_as_favoured() {
    return favoured_holder.load(std::memory_order_relaxed) == __builtin_thread_pointer();
  }

  [[gnu::noinline]] void lock_atomically() {
    if (unlikely(is_held_here())) fail();
    held_here = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (unlikely(!is_shared.load(std::memory_order_acquire))) end_favour();
    if (likely(!taken_.exchange(true, std::memory_order_acquire))) return;
    wait_until([&] {
      return !taken_.load(std::memory_order_relaxed) &&
             !taken_.exchange(true, std::memory_order_acquire);
    });
  }

  [[noreturn, gnu::cold]] static void fail() {
    is_lost = true;
    throw std::runtime_error("a signal handler has interrupted --check");
  }

  [[gnu::cold]] static void end_favour() {
    const ErrnoAndCancelGuard guard;
    favoured = nullptr;
    syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0);
    wait_until([] { return !favoured_holder.load(std::memory_order_acquire); });
    is_shared = true;
  }

  [[gnu::noinline]] static void wait_until(auto is_free) {
    constexpr int spins = 2'000;
    // Over 5 s. They are counted, not timed, since the whole process may be stopped for a while.
    constexpr int most_sleeps = 100'000;
    for (int tries = 0, sleeps = 0; !is_free();) {
      if (++tries < spins) continue;
      if (is_lost || ++sleeps > most_sleeps) {
        held_here = false;
        fail();
      }
      // The holder may need this very core.
      const ErrnoAndCancelGuard guard;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
      tries = 0;
    }
  }

  // Thread pointers. The second is the first while that thread holds any of the locks.
  static inline constinit std::atomic<const void*> favoured, favoured_holder;
  static inline constinit std::atomic<bool> is_shared = true;
  static inline constinit thread_local bool held_here = false;  // by an atomic exchange
  static inline constinit std::atomic<bool> is_lost;
  std::atomic<bool> taken_;
};

}  // namespace mpireq::runtime
