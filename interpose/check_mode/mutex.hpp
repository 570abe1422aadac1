// A lock for short stays. A request takes it several times, and std::mutex would double that cost.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "interpose/runtime/discreet.hpp"

namespace mpireq::check_mode {

class Mutex {
 public:
  void lock() {
    held_here = true;
    if (taken_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
      wait();
    }
  }
  void unlock() {
    taken_.store(false, std::memory_order_release);
    held_here = false;
  }
  // Code that it guards may end in a hooked free().
  static bool is_held_here() { return held_here; }

 private:
  [[gnu::noinline]] void wait() {
    constexpr int spins = 2'000;
    for (int tries = 0; taken_.load(std::memory_order_relaxed) ||
                        taken_.exchange(true, std::memory_order_acquire);) {
      if (++tries < spins) continue;
      // The holder may need this very core.
      const runtime::Discreet discreet;
      std::this_thread::sleep_for(std::chrono::microseconds(20));
      tries = 0;
    }
  }

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local bool held_here = false;
  std::atomic<bool> taken_;
};

}  // namespace mpireq::check_mode
