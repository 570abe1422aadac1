// The event log needs to know what a wildcard matched, and whether a cancel succeeded. So where the
// program ignores a status, MPI is given one of ours.
#pragma once

#include <memory>

#include "interpose/mpi/library.hpp"
#include "interpose/track/event_log.hpp"

namespace mpireq::mpi {

// Whether the log needs the status of its present operation.
inline bool needs_status(const track::Request& request) {
  return request.envelope.peer == format::any || request.envelope.tag == format::any ||
         request.has(state::flag::cancelled);
}

// Until then no array needs to be looked at.
inline constinit Relaxed<bool> had_wildcard_or_cancel;

class OwnStatuses {
 public:
  explicit OwnStatuses(MPI_Status*& status) {
    if (unlikely(track::logging) && status == MPI_STATUS_IGNORE) use(status, &one_);
  }

  // MPI may treat a failed request differently once it has an array, so it gets one only at need.
  OwnStatuses(MPI_Status*& statuses, int count, const MPI_Request* handles) {
    if (unlikely(had_wildcard_or_cancel) && statuses == MPI_STATUSES_IGNORE) {
      if (MPI_Status* own = allocate_if_needed(count, handles)) use(statuses, own);
    }
  }

  ~OwnStatuses() {
    if (unlikely(is_used_)) latest = nullptr;
  }
  OwnStatuses(const OwnStatuses&) = delete;
  OwnStatuses& operator=(const OwnStatuses&) = delete;

  static bool is_ours(const MPI_Status* statuses) { return statuses == latest; }

 private:
  void use(MPI_Status*& argument, MPI_Status* own) {
    latest = argument = own;
    is_used_ = true;
  }

  [[gnu::noinline]] MPI_Status* allocate_if_needed(int count, const MPI_Request* handles) noexcept
      try {
    for (int index = 0; handles && track::logging && index < count; ++index) {
      const std::uint64_t handle = track::handle_bits(handles[index]);
      const track::Request* request = track::handle_table.find(handle).live(handle);
      if (request && needs_status(*request))
        return (many_ = std::make_unique<MPI_Status[]>(count)).get();
    }
    return nullptr;
  } catch (const std::bad_alloc&) {  // The log then says that the outcome is not known.
    return nullptr;
  }

  static inline constinit thread_local const MPI_Status* latest = nullptr;
  MPI_Status one_;
  std::unique_ptr<MPI_Status[]> many_;
  bool is_used_ = false;
};

}  // namespace mpireq::mpi
