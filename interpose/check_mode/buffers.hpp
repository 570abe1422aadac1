// buffer-modified, buffer-overlap and buffer-freed: follows the memory that requests use.
#pragma once

#include <memory>

#include "interpose/check_mode/use.hpp"

namespace mpireq::check_mode {

// An operation's uses. Their records stay for the next operation.
class Buffers {
 public:
  // Returns its footprint, to be filled in.
  Footprint& add(Request& request, Access access, const char* what = nullptr);
  void clear();
  std::span<const std::unique_ptr<Use>> uses() const { return {uses_.data(), count_}; }

  // Of a partitioned request, the first use is the whole buffer and the others are its partitions.
  Use* partition(int number) const;

 private:
  std::vector<std::unique_ptr<Use>> uses_;
  std::size_t count_ = 0;
};

// Before the call that posts or starts the operation. A blocking one is only compared with others.
void watch_buffers(const Call& call, Request& request);
void watch_partition(const Call& call, Use& partition);
// A persistent request has been made.
void keep_buffers(const Call& call, Request& request);

// MPI has done with them. `verify` is false if the program may have known that earlier.
void release_buffers(const Call& call, Request& request, bool verify);
void release_partition(Use& partition);
void forget_buffers(Request& request);  // with `mutex` held

// A flush or the end of an epoch completes a one-sided operation, though its request lives on.
void posted_on_window(Request& request, MPI_Win window, int target);
void window_completed(const Call& call, MPI_Win window, std::optional<int> target);

// Before MPI can write to a frame that has returned: those beneath the call, and one request's.
void check_frames(const Call& call);
void check_frames(const Call& call, const Request& request);

struct Release {
  std::int64_t begin;
  std::int64_t end;
  bool for_good;  // the same addresses will not come back, unless by chance
};
bool any_memory_in_use();
bool is_in_use(const Release& release);
// Accuses nobody if `by` is null.
void memory_released(const Release& release, const state::Site* by);

}  // namespace mpireq::check_mode
