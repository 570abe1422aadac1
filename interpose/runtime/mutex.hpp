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
    if (held_here) [[unlikely]] {
      fail();
    }
    held_here = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (is_favoured) {
      favoured_holds.store(true, std::memory_order_relaxed);
      std::atomic_signal_fence(std::memory_order_seq_cst);
      if (sharing.load(std::memory_order_relaxed) == Sharing::none) [[likely]] {
        return;
      }
      is_favoured = false;
      favoured_holds.store(false, std::memory_order_release);
    }
    if (sharing.load(std::memory_order_acquire) != Sharing::all) [[unlikely]] {
      end_favour();
    }
    if (taken_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
      wait_until([&] {
        return !taken_.load(std::memory_order_relaxed) &&
               !taken_.exchange(true, std::memory_order_acquire);
      });
    }
  }

  // Before any lock is taken.
  static void favour_this_thread() {
    const long commands = syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0);
    is_favoured = commands > 0 && (commands & MEMBARRIER_CMD_GLOBAL) != 0;
    if (is_favoured) sharing = Sharing::none;
  }

  void unlock() {
    (is_favoured ? favoured_holds : taken_).store(false, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    held_here = false;
  }

  // Code that it guards may end in a hooked free().
  static bool is_held_here() { return held_here; }

 private:
  [[noreturn, gnu::cold]] static void fail() {
    is_lost = true;
    throw std::runtime_error("a signal handler has interrupted --check");
  }

  [[gnu::cold]] static void end_favour() {
    const ErrnoAndCancelGuard guard;
    if (Sharing expected = Sharing::none;
        !sharing.compare_exchange_strong(expected, Sharing::asked) && expected == Sharing::all)
      return;
    syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0);
    wait_until([] { return !favoured_holds.load(std::memory_order_acquire); });
    sharing = Sharing::all;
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

  enum class Sharing : std::uint8_t { none, asked, all };
  static inline constinit std::atomic<Sharing> sharing = Sharing::all;
  static inline constinit thread_local bool is_favoured = false;
  static inline constinit std::atomic<bool> favoured_holds;  // any of the locks
  static inline constinit thread_local bool held_here = false;
  static inline constinit std::atomic<bool> is_lost;
  std::atomic<bool> taken_;
};

}  // namespace mpireq::runtime
