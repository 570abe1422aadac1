// --check is a layer between the tracker and MPI. It takes over entries of `real`, so the default
// mode runs none of its code.
#pragma once

#include <mutex>
#include <span>
#include <utility>

#include "interpose/check_mode/mutex.hpp"
#include "interpose/mpi/intercept.hpp"

namespace mpireq::check_mode {

using mpi::Forward;
using mpi::guarded;
using track::handle_bits;
using track::Routine;
namespace trait = state::trait;

// What `real` held before: MPI itself. The layer's own calls go here.
inline mpi::Library library;

// Guards all of the layer's tables. It is never held over a call to MPI.
inline constinit Mutex mutex;

// One call on its way through the layer.
struct Call {
  explicit Call(const Routine& called);

  const Routine& routine;
  track::SiteStats* stats = nullptr;  // null if MPI or the tool is the caller: never accuse those
  bool outermost = false;             // not made from within another MPI call
  std::uintptr_t frame = 0;           // of the tracker's wrapper: the program's frames lie above
  track::CompletionOutputs* outputs = nullptr;  // the tracker's, if there are `stats`
  const MPI_Status* status = nullptr;  // the program's, or its array; null if it ignores them
};

inline const MPI_Status* unless_ignored(const MPI_Status* status) {
  // NOLINTNEXTLINE(misc-redundant-expression): the standard lets the two differ
  return status == MPI_STATUS_IGNORE || status == MPI_STATUSES_IGNORE ? nullptr : status;
}

// A part of a call that a longjmp, as from an error handler, would skip. The jump may as well stay
// within the handler, so the call must still be able to go on.
class JumpListener {
 public:
  JumpListener() : outer_(std::exchange(innermost, this)) {}
  JumpListener(const JumpListener&) = delete;
  JumpListener& operator=(const JumpListener&) = delete;

  // The thread is about to call longjmp from within a call.
  static void notify_all() {
    for (auto* each = std::exchange(innermost, nullptr); each; each = each->outer_) {
      each->before_jump();
    }
  }

 protected:
  ~JumpListener() { innermost = outer_; }

 private:
  virtual void before_jump() = 0;

  static inline constinit thread_local JumpListener* innermost = nullptr;
  JumpListener* outer_;
};

// Once, after MPI has started and before any call is tracked.
void install(const front::Front& front);

// Generated: the entries of `real` that the layer takes over.
struct Entry {
  void** real;
  void* wrapper;
};
extern const std::span<const Entry> entries;
// Generated: routines that take a request, and that the table of routines lacks.
extern const std::span<const char* const> unlayered_routines;

}  // namespace mpireq::check_mode
