// One thread's figures for one call site.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "interpose/runtime/clock.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/track/handle_table.hpp"
#include "interpose/track/sites.hpp"
#include "interpose/track/wait_timer.hpp"

namespace mpireq::track {

struct ThreadState;
struct SharedHandleList;
struct Communicator;
struct SiteBuffers;
struct CollectiveSite;
struct AccessCache;
struct Signature;

// Whether some calls go untimed: of those that cannot block, and of those that can.
inline constinit Relaxed<bool> samples_calls, samples_waits;

// What the handles of the site's last call were found to mean. Most sites repeat them.
struct ArgumentCache {
  std::uint64_t communicator_handle = 0;
  std::uint64_t datatype_handle = 0;
  const void* buffer = nullptr;
  std::int64_t count = 0;
  int peer = 0;  // as passed
  int tag = 0;
  std::uint32_t generation = UINT32_MAX;  // of the handles
  Communicator* communicator = nullptr;
  std::uint64_t datatype_size = 0;
  std::size_t size_class = 0;  // of the last message
  state::Peer* traffic = nullptr;
  const Signature* signature = nullptr;  // under --check
};

// The site's part in a thread's current run of calls that find no active request.
struct IdleCalls {
  std::uint64_t streak = 0;
  const void* array = nullptr;
  std::uint64_t count = 0;  // on that one array
  std::uint64_t first_busy_ticks = 0;
  state::Finding* warning = nullptr;
  bool lasted = false;
};

struct SiteStats : state::SiteStats {
  ThreadState* thread = nullptr;
  const Routine* called = nullptr;  // the site's, one load nearer
  // For the short cuts: the same if the site makes the program's requests with no Details, and if
  // it makes persistent sends or receives.
  ThreadState *retiring_thread = nullptr, *restarting_thread = nullptr;
  Relaxed<state::Profile*> counting;  // its profile or, while that is paused, one that nobody reads
  std::int64_t counted = 0;           // 1, or 0 for a call that MPI made itself
  SharedHandleList* list = nullptr;   // of the shared value that the site was last given, and kept
  HandleTable::PageHint page_hint;
  bool persistent = false;
  bool sends = false;
  bool from_python = false;
  bool detailed = false;  // its calls go through forward_with_events()
  bool logged = false;    // and into the event log
  // How far below `peak_live` it is. A request that another thread ended counts until this one has
  // taken its record back.
  state::Figure room = 0;

  // A quick call is not worth two readings of the clock. If it cannot block, each timed call adds a
  // microsecond to the site's overhead, less its own time. At 64 microseconds, only about one call
  // in 256 is timed.
  std::uint32_t until_timed = 1;
  std::uint32_t skipped = 0;
  std::uint32_t overhead_ticks = 0;

  std::array<ArgumentCache, 2> cached;
  WaitTimer waits;
  IdleCalls idle;
  SiteBuffers* buffers = nullptr;  // under --check
  CollectiveSite* collective = nullptr;
  AccessCache* accesses = nullptr;  // one-sided ones
  SiteStats* older = nullptr;       // of the same thread state

  // The lines that every call touches: most of the histogram is not among them. GCC drops the
  // call of a function that only prefetches.
  [[gnu::always_inline]] void prefetch() const {
    const auto* bytes = reinterpret_cast<const char*>(this);
    for (const std::size_t at : {0, 64, 128}) __builtin_prefetch(bytes + at);
    for (const std::size_t at : {0, 64, 128})
      __builtin_prefetch(bytes + sizeof(state::SiteStats) + at);
  }

  std::uint64_t live() const { return runtime::span(room, peak_live); }
  const Site& where() const { return *static_cast<const Site*>(site); }
  const Routine& routine() const { return *called; }

  // Counts down to the next sample, and stays due until take_sample(): the call may not return.
  bool is_due() {
    const bool due = until_timed <= 1;
    until_timed = due ? 1 : until_timed - 1;
    return due;
  }

  // Returns the ticks that this sample stands for, the untimed calls before it included.
  std::uint64_t take_sample(std::uint64_t ticks, std::uint64_t now) {
    const std::uint64_t microsecond = runtime::ticks_per_microsecond;
    const std::uint64_t total = ticks + skipped * std::min(ticks, 16 * microsecond);
    overhead_ticks = std::min(runtime::span(ticks, overhead_ticks + microsecond), 64 * microsecond);
    // The gap varies, so that it cannot fall in step with a pattern of the program's.
    const bool times_next = overhead_ticks < 64 * microsecond || !samples_calls;
    skipped = times_next ? 0 : 128 + (now * runtime::golden_ratio >> 56);
    until_timed = skipped + 1;
    return total;
  }
};

inline void count_timed_call(state::Profile& profile, std::uint64_t ticks) {
  profile.timed_calls += 1;
  profile.min_ticks = std::min(profile.min_ticks, ticks);
  profile.max_ticks = std::max(profile.max_ticks, ticks);
}

inline std::size_t size_class(std::uint64_t bytes) {
  return std::min<std::size_t>(std::bit_width(bytes), state::Profile{}.sizes.size() - 1);
}

inline void count_bytes(state::Profile& profile, std::uint64_t bytes, std::size_t of_class) {
  profile.bytes += bytes;
  profile.sizes[of_class] += 1;
}
inline void count_bytes(state::Profile& profile, std::uint64_t bytes) {
  count_bytes(profile, bytes, size_class(bytes));
}

}  // namespace mpireq::track
