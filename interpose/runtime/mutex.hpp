// A lock for short stays. A request takes it several times, and std::mutex would double that cost.
#pragma once

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "interpose/runtime/errno_and_cancel_guard.hpp"

namespace mpireq::runtime {

// A signal handler may call MPI, or exit, or jump away, while its thread holds one. That lock is
// then never released. So lock() throws where it would wait for ever, and tracking stops.
// A thread holds one at a time.
class Mutex {
 public:
  void lock() {
    if (held_here) [[unlikely]] {
      fail();
    }
    held_here = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (taken_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
      wait();
    }
  }

  void unlock() {
    taken_.store(false, std::memory_order_release);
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

  [[gnu::noinline]] void wait() {
    constexpr int spins = 2'000;
    // Over 5 s. They are counted, not timed, since the whole process may be stopped for a while.
    constexpr int most_sleeps = 100'000;
    for (int tries = 0, sleeps = 0; taken_.load(std::memory_order_relaxed) ||
                                    taken_.exchange(true, std::memory_order_acquire);) {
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

  static inline constinit thread_local bool held_here = false;
  static inline constinit std::atomic<bool> is_lost;
  std::atomic<bool> taken_;
};

}  // namespace mpireq::runtime
