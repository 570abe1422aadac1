// Under --check: the memory that requests use.
#pragma once

#include <memory>
#include <optional>

#include "interpose/runtime/mutex.hpp"
#include "interpose/track/buffers/footprint_index.hpp"
#include "interpose/track/buffers/frames.hpp"

namespace mpireq::track {

enum class Access : std::uint8_t {
  reads,
  writes,
  keeps,  // the program may use the memory as it likes, but not release it
};

inline constinit runtime::Mutex buffer_mutex;  // never held over a call to MPI

// One operation's use of one buffer.
struct Use {
  const Details* operation = nullptr;
  const char* what = nullptr;  // "send buffer", "array of counts"
  Access access = Access::keeps;
  Footprint bytes;
  std::uint64_t sum = 0;  // 0 if it has none
  FrameMark frame;

  // `buffer_mutex` guards the rest.
  const state::Site* freed_by = nullptr;  // while its persistent request was inactive
  FootprintIndex<Use>* index = nullptr;
  FootprintIndex<Use>::Place place;
  // How the program's own accesses are seen, while it is active.
  Watchpoints* watchpoints = nullptr;
  bool has_interest = false;
};

// An operation's uses. Their records stay for the next operation.
class Buffers {
 public:
  const Details* operation = nullptr;

  // Returns its footprint, to be filled in.
  Footprint& add(Access access, const char* what = nullptr);
  // Of a partitioned request, the first use is the whole buffer and the others are its partitions.
  Use* partition(int number) const;

  // Before the call that posts or starts the operation. Unless it `lasts` beyond the call, it is
  // only compared with others.
  void watch(const Call& call, bool lasts);
  // A persistent request has been made.
  void keep(const Call& call);
  // MPI has done with them. `verify` is false if the program may have known that earlier.
  void release(const Call& call, bool verify);
  void forget();
  // A flush or the end of an epoch completes a one-sided operation, though its request lives on.
  void posted_on_window(std::uint64_t window, int target);
  // These two need `buffer_mutex` held. With no `call`, nothing is verified.
  void flushed(const Call* call);
  void clear();
  // Before MPI can write to a frame that has returned.
  void check_frames(const Call& call);

 private:
  void each_use(auto visit) {
    for (std::size_t at = 0; at < count_; ++at) visit(at == 0 ? first_ : *further_[at - 1]);
  }

  std::size_t count_ = 0;
  std::vector<std::unique_ptr<Use>> further_;
  Use first_;  // most have no other
};

void watch_partition(const Call& call, Use& partition);
void release_partition(Use& partition);
void window_completed(const Call& call, std::uint64_t window, std::optional<int> target);

// Whether this thread has ever posted a buffer on its stack.
bool has_marked_frames();
// As Buffers::check_frames(), for all that lie beneath the call.
void check_frames(const Call& call);

// An active use of another operation that shares a byte which one of the two writes. It needs
// `buffer_mutex` held.
const Use* find_conflict(const Call& call, const Use& use);

// The site of an active operation that forbids the program this access, or null.
const Site* forbids_access(std::int64_t begin, std::int64_t end, bool writes);
void report_access(std::int64_t begin, std::int64_t end, bool writes, const state::Site& by);

struct Release {
  std::int64_t begin;
  std::int64_t end;
  bool for_good;  // the same addresses will not come back, unless by chance
};

bool any_memory_in_use();
bool is_in_use(const Release& release);
// `by` is null where the program is not to blame.
void memory_released(const Release& release, const state::Site* by);

// Learns of the memory that the program allocates and releases, by redirecting the imports of the
// files that were loaded since the last time. False if another thread is doing that.
bool hook_new_files();
// The same, now and then.
void hook_releases();
// How many files had been loaded then.
std::uint64_t hooked_loads();

}  // namespace mpireq::track
