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

// A watch outlives its call, so a poll of the same array costs one comparison of the handles.
//
// Invariant: unless `stale_`, entry i is the live request of handle i. A request ends only through
// the watch that last took it in, and taking one from another watch marks that one stale. The mark
// can be relaxed: a program that passes a request between threads orders them itself.
class Watch {
 public:
  // Up to this many, each request's polls are counted at once; past it, by difference.
  static constexpr std::size_t small = 8;

  // Whether take_in() can do without prepare().
  bool is_prepared(std::size_t count) const { return usually(count == count_) && usually(!stale_); }

  // Sets the size, and clears the entries that no longer hold.
  template <class Handle>
  [[gnu::noinline]] void prepare(std::size_t count, Handle null) {
    if (count > capacity_) grow(count, sizeof(Handle));
    const std::size_t valid = stale_ ? 0 : count_;
    stale_ = false;
    count_ = count;
    for (std::size_t index = valid; index < count; ++index) clear(index, null);
  }

  // Returns false if a handle is neither null nor live; its entry is then empty. It calls nothing,
  // and apart from the wrapper it has all the registers to itself.
  template <class Handle>
  [[gnu::noinline]] bool take_in(const Handle* given, Handle null) {
    auto* const known = reinterpret_cast<Handle*>(handles_.data());
    bool all_live = true;
    for (std::size_t index = 0, count = count_; index < count; ++index) {
      const Handle handle = given[index];
      if (handle == known[index]) continue;
      known[index] = handle;
      Entry entry;
      if (usually(handle != null) &&
          seldom((entry = look_up(handle_bits(handle), index)).empty())) {
        all_live = false;
        stale_ = true;
      }
      entries_[index].request = entry.stored();
    }
    return all_live;
  }

  // For a call that only looks, perhaps while another thread waits: leaves the requests untouched.
  template <class Handle, class Unknown>
  void glance_at(const Handle* given, std::size_t count, Handle null, Unknown unknown) {
    prepare(count, null);
    stale_ = true;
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
  Entry operator[](std::size_t index) const { return Entry(entries_[index].request.get()); }

  // Here and below, `count` is size(), which the caller may know at compile time.
  template <class Handle>
  bool holds(const Handle* given, std::size_t count) const {
    return count == 0 || std::memcmp(given, handles_.data(), count * sizeof(Handle)) == 0;
  }
  // As it was before the call.
  template <class Handle>
  Handle& handle(std::size_t index) {
    return reinterpret_cast<Handle*>(handles_.data())[index];
  }
  template <class Handle>
  void clear(std::size_t index, Handle null) {
    handle<Handle>(index) = null;
    entries_[index].request = nullptr;
  }

  void count_empty_poll(std::size_t count) {
    if (count > small) return polls_ += 1;
    for (std::size_t index = 0; index < count; ++index) {
      if (Request* request = (*this)[index].request()) ++request->polls;
    }
  }
  std::uint32_t polls_of(const Request& request) const { return request.polls + polls_; }
  void restart_polls(Request& request) const { request.polls = -polls_.get(); }

  // The time of polls that completed nothing, not yet charged to a request.
  std::uint64_t unpaid_ticks = 0;

 private:
  [[gnu::always_inline]] Entry look_up(std::uint64_t handle, std::size_t index) {
    const Entry entry = handle_table.find(handle, bookmarks_[index % small]);
    if (entry.is_shared()) return entry;
    Request* request = entry.live(handle);
    if (!request) return {};
    if (Watch* other = request->own.watch; usually(other != this)) {
      if (seldom(other)) {
        request->polls += other->polls_;
        other->stale_ = true;
      }
      request->polls -= polls_;
      request->own.watch = this;
    }
    return entry;
  }

  void grow(std::size_t count, std::size_t handle_size);

  state::Awaited* entries_ = nullptr;
  LastingVector<std::byte> handles_;
  std::size_t count_ = 0;
  std::size_t capacity_ = 0;
  Relaxed<bool> stale_;
  Relaxed<std::uint32_t> polls_;
  std::array<HandleTable::Bookmark, small> bookmarks_;
};

}  // namespace mpireq::track
