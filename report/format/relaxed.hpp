// A value that one thread writes while others, or another process, may read it.
#pragma once

#include <atomic>

namespace mpireq {

// Unlike std::atomic it can be copied out of a state file, and `+=` is a plain load and store,
// which is right with one writer and costs no locked instruction.
template <class T>
class Relaxed {
 public:
  operator T() const { return get(); }
  Relaxed& operator=(T value) {
    atomic().store(value, std::memory_order_relaxed);
    return *this;
  }
  void operator+=(T amount) { *this = own() + amount; }

  // For its one writer. The compiler folds a plain load into the next instruction.
  T own() const { return value_; }
  // One instruction for three, like a state::Figure. For a count that readers only watch change.
  void bump(T amount) { value_ += amount; }
  T get() const { return atomic().load(std::memory_order_relaxed); }
  // For a stronger order, or more than one writer.
  std::atomic_ref<T> atomic() const { return std::atomic_ref<T>(value_); }

 private:
  mutable T value_{};
};

}  // namespace mpireq
