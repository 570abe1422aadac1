// The requests that a call was given, looked up before MPI can free any of them.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "interpose/track/handle_table.hpp"
#include "interpose/track/request.hpp"

namespace mpireq::track {

template <class Handle>
std::uint64_t handle_bits(Handle handle) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<std::uintptr_t>(handle);
  } else {
    return static_cast<std::make_unsigned_t<Handle>>(handle);
  }
}

// A cache outlives its call, so a poll of the same array costs one comparison of the handles.
//
// Invariant: unless it is stale, entry i is the live request of handle i. A request ends only
// through the cache that last took it in, and taking one from another cache marks that one stale.
// The mark can be relaxed: a program that passes a request between threads orders them itself.
class RequestArrayCache {
 public:
  // Up to this many, each request's polls are counted at once; past it, by difference.
  static constexpr std::size_t small = 8;

  // The two arrays, for a loop to keep in registers: each atomic store makes the compiler read all
  // members anew.
  template <class Handle>
  struct Rows {
    state::Awaited* entries;
    Handle* handles;

    Entry operator[](std::size_t index) const { return Entry(entries[index].request.own()); }
    void clear(std::size_t index, Handle null) const {
      handles[index] = null;
      entries[index].request = nullptr;
    }
  };
  template <class Handle>
  Rows<Handle> rows() {
    return {entries_, reinterpret_cast<Handle*>(handles_.data())};
  }

  RequestArrayCache() { fresh_count_ = stale; }

  // Whether take_in() can do without prepare(). Never for an empty array.
  bool is_prepared(std::size_t count) const { return likely(count == fresh_count_); }

  // Sets the size, and clears the entries that no longer hold.
  template <class Handle>
  [[gnu::noinline]] void prepare(std::size_t count, Handle null) {
    if (count > capacity_) grow(count, sizeof(Handle));
    // One step, so that a mark that another thread makes meanwhile is not lost.
    const bool fresh = fresh_count_.atomic().exchange(count > 0 ? count : stale,
                                                      std::memory_order_relaxed) != stale;
    const std::size_t valid = fresh ? count_ : 0;
    count_ = count;
    for (std::size_t index = valid; index < count; ++index) rows<Handle>().clear(index, null);
  }

  // Returns false if a handle is neither null nor live; its entry is then empty. Here and below,
  // `count` is size(), which the caller may know at compile time.
  template <class Handle>
  bool take_in(const Handle* given, std::size_t count, Handle null) {
    return holds(given, count) || look_up(given, null);
  }

  // For a call that only looks, perhaps while another thread waits: leaves the requests untouched.
  template <class Handle, class Unknown>
  void look_up_read_only(const Handle* given, std::size_t count, Handle null, Unknown unknown) {
    prepare(count, null);
    fresh_count_ = stale;
    for (std::size_t index = 0; index < count; ++index) {
      const std::uint64_t handle = handle_bits(given[index]);
      Entry entry = given[index] == null ? Entry() : handle_table.find(handle);
      if (given[index] != null && !entry.is_shared() && !entry.live(handle)) {
        entry = Entry();
        unknown(index);
      }
      entries_[index].request = entry.stored();
    }
  }

  std::size_t size() const { return count_; }
  const state::Awaited* entries() const { return entries_; }
  Entry operator[](std::size_t index) const { return Entry(entries_[index].request.own()); }

  template <class Handle>
  bool holds(const Handle* given, std::size_t count) {
    const Handle* known = rows<Handle>().handles;
    if (count > small) return std::memcmp(given, known, count * sizeof(Handle)) == 0;
    // For a few, the call would cost more than it saves.
    for (std::size_t index = 0; index < count; ++index) {
      if (given[index] != known[index]) return false;
    }
    return true;
  }
  // As it was before the call.
  template <class Handle>
  Handle& handle(std::size_t index) {
    return rows<Handle>().handles[index];
  }

  void count_empty_poll(std::size_t count) {
    if (count > small) return polls_ += 1;
    for (std::size_t index = 0; index < count; ++index) {
      if (const Entry entry = (*this)[index]; likely(entry.is_request())) ++(*entry).polls;
    }
  }
  std::uint32_t polls_of(const Request& request) const { return request.polls + polls_.own(); }
  void restart_polls(Request& request) const { request.polls = -polls_.own(); }

  // The time of polls that completed nothing, not yet charged to a request.
  std::uint64_t uncharged_ticks = 0;

 private:
  static constexpr std::size_t stale = SIZE_MAX;

  // Apart from the wrapper, it has all the registers to itself.
  template <class Handle>
  [[gnu::noinline]] bool look_up(const Handle* given, Handle null) {
    const auto [entries, known] = rows<Handle>();
    const int shift = handle_table.shift<Handle>();
    bool all_live = true;
    for (std::size_t index = 0, count = count_; index < count; ++index) {
      const Handle handle = given[index];
      if (unlikely(handle == known[index])) continue;
      known[index] = handle;
      Entry entry;
      if (likely(handle != null) && unlikely((entry = claim(handle_bits(handle), shift)).empty())) {
        all_live = false;
        fresh_count_ = stale;
      }
      entries[index].request = entry.stored();
    }
    return all_live;
  }

  [[gnu::always_inline]] Entry claim(std::uint64_t handle, int shift) {
    const Entry entry = handle_table.find(handle, shift);
    if (entry.is_shared()) return entry;
    Request* request = entry.live(handle);
    if (!request) return {};
    if (RequestArrayCache* other = request->pass_to(*this); unlikely(other)) {
      request->polls += other->polls_;
      if (other != this) other->fresh_count_ = stale;
    }
    request->polls -= polls_.own();
    return entry;
  }

  void grow(std::size_t count, std::size_t handle_size);

  state::Awaited* entries_ = nullptr;
  ArenaVector<std::byte> handles_;
  std::size_t count_ = 0;
  std::size_t capacity_ = 0;
  Relaxed<std::size_t> fresh_count_;  // count_, or `stale`
  Relaxed<std::uint32_t> polls_;
};

}  // namespace mpireq::track
