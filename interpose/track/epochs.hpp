// The epochs that a process has open on a window.
#pragma once

#include <atomic>

#include "interpose/track/sites.hpp"

namespace mpireq::track {

// A value for each rank of a window. It takes no memory until one is set.
template <class T>
class PerTarget {
 public:
  // Zero also for what is no rank.
  T get(int target) const {
    const Relaxed<T>* values = values_.load(std::memory_order_acquire);
    return values && has(target) ? values[target].get() : T{};
  }

  // Returns the old value.
  T set(int target, T value) {
    if (!has(target)) return value;
    Relaxed<T>* values = values_.load(std::memory_order_acquire);
    if (!values) {
      auto* made = new Relaxed<T>[size_]();
      if (values_.compare_exchange_strong(values, made)) values = std::exchange(made, nullptr);
      delete[] made;
    }
    const T old = values[target];
    values[target] = value;
    return old;
  }

  int size() const { return size_; }
  // No other thread may be using it.
  void reset(int size) {
    delete[] values_.exchange(nullptr);
    size_ = size;
  }

 private:
  bool has(int target) const { return target >= 0 && target < size_; }

  std::atomic<Relaxed<T>*> values_{};
  int size_ = 0;
};

// A member changes only once MPI has accepted the call. A correct program orders the calls that
// open an epoch, use it and close it, whichever threads make them, and so orders these stores too.
struct Epochs {
  using Opener = Relaxed<const Site*>;  // null while no such epoch is open

  Opener fence, start, post, lock_all;
  PerTarget<const Site*> locks;
  std::atomic<int> lock_count = 0;
  std::atomic<int> null_lock_count = 0;  // of MPI_PROC_NULL

  PerTarget<bool> in_start_group;
  std::uint64_t start_group = 0;  // the handle that this was worked out from, and when
  std::uint32_t start_group_generation = 0;

  Relaxed<const Site*> last_fence;  // if it had MPI_MODE_NOSUCCEED, and no epoch has followed
  Relaxed<const Site*> unfenced;    // the first access of the fence's epoch
  Relaxed<const Site*> unflushed;   // an access of another epoch, with no flush or unlock since

  // Until the next epoch that starts cleanly, other calls may only be following from this one.
  Relaxed<const Site*> fault;
  Relaxed<bool> unknown;  // a call failed, and may or may not have had its effect

  bool is_locked(int target) const { return lock_all || locks.get(target); }
  const Site* any_lock() const {
    for (int target = 0; lock_count > 0 && target < locks.size(); ++target) {
      if (const Site* site = locks.get(target)) return site;
    }
    return lock_all;
  }
};

}  // namespace mpireq::track
