// Follows the epochs of each window, through the synchronization calls that MPI has accepted.
#pragma once

#include <numeric>

#include "interpose/mpi/windows.hpp"

namespace mpireq::mpi {

struct EpochRecorder : AtLevel<Level::always> {
  using Epochs = track::Epochs;

  // Of the thread's latest call on a window: its site, and where to note that if it succeeds.
  static inline constinit thread_local const track::Site* site = nullptr;
  static inline constinit thread_local Relaxed<const track::Site*>* first_access = nullptr;

  static void on(const event::Entering<Operation>& entering) {
    first_access = nullptr;
    if (entering.arguments.window && entering.by.counted) site = &entering.by.where();
  }

  static void on(const event::Accessing& call) {
    Epochs& epochs = call.window.epochs;
    auto& first = epochs.fence ? epochs.unfenced : epochs.unflushed;
    // A request may be all that completes its access.
    if (unlikely(!first) && !call.access.is_empty() && !call.access.request) first_access = &first;
  }

  template <class Call>
  requires requires(Call call) { call.target_disp; }
  static void on(const event::After<Call>& /*unused*/) {
    if (unlikely(first_access)) *std::exchange(first_access, nullptr) = site;
  }

  static void on(const event::After<calls::Win_fence>& call) {
    Epochs* epochs = opening(call.win);
    if (!epochs) return;
    // Within another epoch it opens none.
    const bool opens = !epochs->start && !epochs->any_lock();
    if (opens) (call.assert& MPI_MODE_NOSUCCEED ? epochs->last_fence : epochs->fence) = site;
  }

  static void on(const event::After<calls::Win_start>& call) {
    Epochs* epochs = opening(call.win);
    if (!epochs) return;
    mark_start_group(*epochs, call.group, call.win);
    epochs->start = site;
  }

  static void on(const event::After<calls::Win_post>& call) {
    Epochs* epochs = epochs_of(call.win);
    if (!epochs) return;
    forget_fault(*epochs);
    epochs->post = site;
  }

  static void on(const event::After<calls::Win_lock_all>& call) {
    if (Epochs* epochs = opening(call.win)) epochs->lock_all = site;
  }

  static void on(const event::After<calls::Win_lock>& call) {
    if (call.rank == MPI_PROC_NULL) {
      if (Epochs* epochs = epochs_of(call.win)) ++epochs->null_lock_count;
    } else if (Epochs* epochs = opening(call.win)) {
      if (!epochs->locks.set(call.rank, site)) ++epochs->lock_count;
    }
  }

  static void on(const event::After<calls::Win_unlock>& call) {
    Epochs* epochs = flushing(call.win);
    if (!epochs) return;
    if (call.rank == MPI_PROC_NULL && epochs->null_lock_count > 0) --epochs->null_lock_count;
    if (epochs->locks.set(call.rank, nullptr)) --epochs->lock_count;
  }

  static void on(const event::After<calls::Win_unlock_all>& call) {
    if (Epochs* epochs = flushing(call.win)) epochs->lock_all = nullptr;
  }

  static void on(const event::After<calls::Win_complete>& call) {
    if (Epochs* epochs = flushing(call.win)) epochs->start = nullptr;
  }

  template <one_of<calls::Win_flush, calls::Win_flush_local, calls::Win_flush_all,
                   calls::Win_flush_local_all>
                Call>
  static void on(const event::After<Call>& call) {
    flushing(call.win);
  }

  static void on(const event::After<calls::Win_wait>& call) {
    if (Epochs* epochs = epochs_of(call.win)) epochs->post = nullptr;
  }

  static void on(const event::After<calls::Win_test>& call) {
    if (Epochs* epochs = *call.flag ? epochs_of(call.win) : nullptr) epochs->post = nullptr;
  }

  // A closing call may tell of an earlier access's error, and close its epoch all the same.
  static void on(const event::CallFailed& failure) {
    const track::SiteStats& stats = failure.call.site_stats();
    const track::Communicator* object = stats.cached[0].communicator;
    if (!object || !object->window || stats.routine().is(trait::sends | trait::receives)) return;
    if (!track::misuse_in(stats)) object->window->epochs.unknown = true;
  }

 private:
  static Epochs* epochs_of(MPI_Win handle) {
    track::Window* window = find_window(handle);
    return window ? &window->epochs : nullptr;
  }

  static void forget_fault(Epochs& epochs) {
    if (!epochs.fault || track::current_call.misuse) return;
    if (!epochs.start && !epochs.post && !epochs.any_lock()) epochs.fault = nullptr;
  }

  // Access epochs do not overlap, so a new one shows that the last fence has opened none.
  static Epochs* opening(MPI_Win handle) {
    Epochs* epochs = epochs_of(handle);
    if (!epochs) return nullptr;
    forget_fault(*epochs);
    epochs->fence = nullptr;
    epochs->last_fence = nullptr;
    epochs->unfenced = nullptr;
    return epochs;
  }

  static Epochs* flushing(MPI_Win handle) {
    Epochs* epochs = epochs_of(handle);
    if (epochs) epochs->unflushed = nullptr;
    return epochs;
  }

  // Most programs repeat their group.
  static void mark_start_group(Epochs& epochs, MPI_Group group, MPI_Win window) {
    const std::uint32_t generation = track::object_generation;
    if (epochs.start_group == handle_bits(group) && epochs.start_group_generation == generation) {
      return;
    }
    epochs.start_group = handle_bits(group);
    epochs.start_group_generation = generation;
    epochs.in_start_group.reset(epochs.locks.size());
    if (!is_valid_group(group)) epochs.unknown = true;
    for (const int target : ranks_in(window, group)) epochs.in_start_group.set(target, true);
  }
};

}  // namespace mpireq::mpi
