// rma-epoch: an access or a synchronization call outside the epoch that it needs, or an epoch that
// is left open. mpi/epoch_recorder.hpp follows the epochs.
#pragma once

#include "interpose/mpi/windows.hpp"

namespace mpireq::checks::rma_epoch {

namespace calls = mpi::calls;
using Related = std::vector<Diagnostic::Related>;

inline Related opened_by(const Site* site) { return site ? Related{{"opened", site}} : Related{}; }

inline bool is_certain(const Epochs& epochs) { return !epochs.unknown && header->incomplete == 0; }

// For the current call. `text` follows its name.
inline void report(Epochs& epochs, std::string_view text, std::string_view hint, Related related,
                   Severity severity = Severity::error) {
  if (!is_certain(epochs)) return;
  const Site& site = current_site();
  if (epochs.fault && epochs.fault != &site) return;
  if (severity == Severity::error) epochs.fault = &site;
  Diagnostic diagnostic{"rma-epoch"_check, &site, fmt::format("{} {}", site.called->name, text),
                        hint, severity};
  diagnostic.related = std::move(related);
  record_misuse(diagnostic);
}

inline const char* closer_of(const Site& opener) {
  const Routine* routine = opener.called;
  if (routine == &calls::Win_lock::routine) return calls::Win_unlock::routine.name;
  if (routine == &calls::Win_lock_all::routine) return calls::Win_unlock_all::routine.name;
  if (routine == &calls::Win_start::routine) return calls::Win_complete::routine.name;
  if (routine == &calls::Win_post::routine) return calls::Win_wait::routine.name;
  return calls::Win_fence::routine.name;
}

// Reports the first of these epochs that is open, if any.
inline bool forbid(Epochs& epochs, std::initializer_list<const Site*> openers) {
  for (const Site* opener : openers) {
    if (!opener) continue;
    report(epochs, fmt::format("was called while an epoch of {} is open", opener->called->name),
           fmt::format("close that epoch first, with {}", closer_of(*opener)), opened_by(opener));
    return true;
  }
  return false;
}

// A fence opens an epoch only if an access follows it.
inline bool forbid_unfenced(Epochs& epochs, std::string_view what, std::string_view hint) {
  const Site* access = epochs.unfenced;
  if (!access) return false;
  report(epochs,
         fmt::format("{}, but no fence has completed an earlier {}", what, access->called->name),
         hint, {{"issued", access}, {"opened", epochs.fence}});
  return true;
}

inline bool forbid_unfenced(Epochs& epochs) {
  return forbid_unfenced(epochs, "was called", "call MPI_Win_fence after the last access");
}

inline const Site* access_epoch(const Epochs& epochs) {
  return epochs.start ? epochs.start.get() : epochs.any_lock();
}

// For a closing call whose own epoch is not open.
inline void report_unopened(Epochs& epochs, std::string_view needed, const Site* other) {
  report(epochs, fmt::format("was called with no {} to match it", needed),
         other ? fmt::format("the open epoch is one of {}, which {} closes", other->called->name,
                             closer_of(*other))
               : "close each epoch once, after the call that opens it",
         opened_by(other));
}

inline void report_unlocked(Epochs& epochs, int target) {
  const Site* lock = epochs.any_lock();
  report(epochs, fmt::format("names rank {}, which this process has not locked", target),
         lock ? "name the rank that was locked, or lock this one too"
              : "this call belongs after MPI_Win_lock or MPI_Win_lock_all, and before the unlock",
         opened_by(lock));
}

[[gnu::cold, gnu::noinline]] inline void report_access(Epochs& epochs,
                                                       const mpi::Operation& access) {
  const int target = access.target.value_or(0);
  const Severity severity = access.is_empty() ? Severity::warning : Severity::error;
  const Site* active = epochs.start ? epochs.start : epochs.fence;
  if (const Site* lock = epochs.any_lock()) {
    report(epochs, fmt::format("names rank {}, which this process has not locked", target),
           "name the rank that was locked, or lock this one too", opened_by(lock), severity);
  } else if (access.request && active) {
    report(epochs, fmt::format("needs a lock, but is in an epoch of {}", active->called->name),
           "use MPI_Win_lock or MPI_Win_lock_all, or the routine that makes no request",
           opened_by(active), Severity::warning);  // MPICH carries it out
  } else if (epochs.start) {
    report(epochs, fmt::format("names rank {}, which is not in the group of MPI_Win_start", target),
           "put every target into the group; a target is named by its rank in the window",
           opened_by(epochs.start), severity);
  } else if (epochs.last_fence) {
    report(epochs, "was called after a fence with MPI_MODE_NOSUCCEED, which opens no epoch",
           "give MPI_MODE_NOSUCCEED only to a fence that no access follows",
           {{"closed", epochs.last_fence}}, severity);
  } else {
    report(epochs, "was called with no access epoch open on the window",
           "call MPI_Win_fence, MPI_Win_start, MPI_Win_lock or MPI_Win_lock_all first", {},
           severity);
  }
}

inline void report_left_open(Epochs& epochs) {
  const Site* opener = epochs.post ? epochs.post.get() : access_epoch(epochs);
  const Site* site = opener ? opener : epochs.unfenced.get();
  if (!site || epochs.fault || !is_certain(epochs)) return;
  epochs.fault = site;
  const std::string hint =
      fmt::format("call {} and MPI_Win_free before MPI_Finalize", closer_of(*site));
  Diagnostic diagnostic{"rma-epoch"_check, site,
                        fmt::format(fmt::runtime(opener ? "the epoch of this {} was never closed"
                                                        : "no fence ever completed this {}"),
                                    site->called->name),
                        hint};
  if (!opener) {
    diagnostic.related = opened_by(epochs.fence);
  } else if (epochs.unflushed) {
    diagnostic.related = {{"issued", epochs.unflushed}};
  } else if (opener == epochs.any_lock()) {
    diagnostic.severity = Severity::warning;
  }
  record(diagnostic);
}

inline void check(const calls::Win_fence& call, Window& window) {
  Epochs& epochs = window.epochs;
  if (forbid(epochs, {access_epoch(epochs), epochs.post})) return;
  if (call.assert & MPI_MODE_NOPRECEDE) {
    forbid_unfenced(epochs, "was given MPI_MODE_NOPRECEDE",
                    "give MPI_MODE_NOPRECEDE only to a fence that completes no access");
  }
}

inline void check(const calls::Win_start& /*call*/, Window& window) {
  if (!forbid(window.epochs, {access_epoch(window.epochs)})) forbid_unfenced(window.epochs);
}

// A window may not be locked and exposed at once.
inline void check(const calls::Win_post& /*call*/, Window& window) {
  Epochs& epochs = window.epochs;
  forbid(epochs, {epochs.post, epochs.locks.get(window.rank), epochs.lock_all});
}

inline void check(const calls::Win_lock& call, Window& window) {
  Epochs& epochs = window.epochs;
  if (call.rank == MPI_PROC_NULL) return;
  if (const Site* earlier = epochs.locks.get(call.rank)) {
    return report(epochs,
                  fmt::format("names rank {}, which this process has locked already", call.rank),
                  "unlock it first; the threads of a process share its locks", opened_by(earlier));
  }
  const Site* exposure = call.rank == window.rank ? epochs.post.get() : nullptr;
  if (!forbid(epochs, {epochs.lock_all, epochs.start, exposure})) forbid_unfenced(epochs);
}

inline void check(const calls::Win_lock_all& /*call*/, Window& window) {
  Epochs& epochs = window.epochs;
  if (!forbid(epochs, {access_epoch(epochs), epochs.post})) forbid_unfenced(epochs);
}

inline void check(const calls::Win_unlock& call, Window& window) {
  Epochs& epochs = window.epochs;
  if (call.rank == MPI_PROC_NULL || epochs.locks.get(call.rank)) return;
  if (epochs.lock_count > 0) return report_unlocked(epochs, call.rank);
  report_unopened(epochs, "MPI_Win_lock", access_epoch(epochs));
}

inline void check(const calls::Win_unlock_all& /*call*/, Window& window) {
  Epochs& epochs = window.epochs;
  if (!epochs.lock_all) report_unopened(epochs, "MPI_Win_lock_all", access_epoch(epochs));
}

inline void check(const calls::Win_complete& /*call*/, Window& window) {
  Epochs& epochs = window.epochs;
  if (epochs.start) return;
  report_unopened(epochs, "MPI_Win_start", epochs.post ? epochs.post.get() : epochs.any_lock());
}

void check(const mpi::one_of<calls::Win_wait, calls::Win_test> auto& /*call*/, Window& window) {
  Epochs& epochs = window.epochs;
  if (!epochs.post) report_unopened(epochs, "MPI_Win_post", access_epoch(epochs));
}

void check(const mpi::one_of<calls::Win_flush, calls::Win_flush_local> auto& call, Window& window) {
  if (call.rank == MPI_PROC_NULL || window.epochs.is_locked(call.rank)) return;
  report_unlocked(window.epochs, call.rank);
}

// Programs with shared windows use MPI_Win_sync as a memory barrier anywhere, which can work.
template <mpi::one_of<calls::Win_flush_all, calls::Win_flush_local_all, calls::Win_sync> Call>
void check(const Call& /*call*/, Window& window) {
  Epochs& epochs = window.epochs;
  if (epochs.lock_all || epochs.lock_count > 0 || epochs.null_lock_count > 0) return;
  report(epochs, "was called while this process holds no lock on the window",
         "this call belongs after MPI_Win_lock or MPI_Win_lock_all, and before the unlock", {},
         std::same_as<Call, calls::Win_sync> ? Severity::warning : Severity::error);
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::Accessing& call) {
    Epochs& epochs = call.window.epochs;
    if (epochs.is_locked(call.target)) return;
    const bool is_active =
        epochs.start ? epochs.in_start_group.get(call.target) : epochs.fence != nullptr;
    if (unlikely(!is_active || call.access.request) && !mpi::call_has_error()) {
      report_access(epochs, call.access);
    }
  }

  template <class Call>
  requires requires(const Call& call, Window& window) { rma_epoch::check(call, window); }
  static void on(const event::Checking<Call>& call) {
    if (Window* window = mpi::find_window(call.win)) check(static_cast<const Call&>(call), *window);
  }

  static void on(const event::Checking<calls::Win_free>& call) {
    Window* window = mpi::find_window(*call.win);
    if (!window) return;
    Epochs& epochs = window->epochs;
    if (!forbid(epochs, {access_epoch(epochs), epochs.post})) forbid_unfenced(epochs);
  }

  // The destructor of an attribute may close an epoch within MPI_Finalize, which may then crash on
  // a window that is left. A session has only the second event.
  static void on(const mpi::one_of<event::Finalizing, event::Finalized> auto& /*unused*/) {
    for (Window* window : live_windows()) report_left_open(window->epochs);
  }
};

}  // namespace mpireq::checks::rma_epoch
