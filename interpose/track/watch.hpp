// The requests that a call was given, looked up before MPI can free any of them.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "interpose/track/handle_table.hpp"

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

  // Calls unknown(index) for each handle that is neither null nor live.
  template <class Handle, class Unknown>
  void take_in(const Handle* given, std::size_t count, Handle null, Unknown unknown) {
    const std::size_t valid = prepare(count, sizeof(Handle));
    auto* known = reinterpret_cast<Handle*>(handles_.data());
    if (count > small && valid == count && holds(given)) return;
    for (std::size_t index = 0; index < count; ++index) {
      if (index < valid && given[index] == known[index]) continue;
      known[index] = given[index];
      Entry entry;
      if (given[index] != null && (entry = look_up(handle_bits(given[index]))).empty())
          [[unlikely]] {
        stale_ = true;
        unknown(index);
      }
      entries_[index].request = entry.stored();
    }
  }

  // For a call that only looks, perhaps while another thread waits: leaves the requests untouched.
  template <class Handle, class Unknown>
  void glance_at(const Handle* given, std::size_t count, Handle null, Unknown unknown) {
    prepare(count, sizeof(Handle));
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

  template <class Handle>
  bool holds(const Handle* given) const {
    return count_ == 0 || std::memcmp(given, handles_.data(), count_ * sizeof(Handle)) == 0;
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

  void count_empty_poll() {
    if (count_ > small) return polls_ += 1;
    for (std::size_t index = 0; index < count_; ++index) {
      if (Request* request = (*this)[index].request()) ++request->polls;
    }
  }
  std::uint32_t polls_of(const Request& request) const { return request.polls + polls_; }
  void restart_polls(Request& request) const { request.polls = -polls_.get(); }

  // The time of polls that completed nothing, not yet charged to a request.
  std::uint64_t unpaid_ticks = 0;

 private:
  // Returns how many of the old entries still hold.
  std::size_t prepare(std::size_t count, std::size_t handle_size) {
    if (count > capacity_) [[unlikely]] {
      grow(count, handle_size);
    }
    std::size_t valid = std::min(count_, count);
    if (stale_) [[unlikely]] {
      stale_ = false;
      valid = 0;
    }
    count_ = count;
    return valid;
  }

  Entry look_up(std::uint64_t handle) {
    const Entry entry = handle_table.find(handle);
    if (entry.is_shared()) return entry;
    Request* request = entry.live(handle);
    if (!request) return {};
    if (Watch* other = request->own.watch; other != this) {
      if (other) {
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
  std::vector<std::byte> handles_;
  std::size_t count_ = 0;
  std::size_t capacity_ = 0;
  Relaxed<bool> stale_;
  Relaxed<std::uint32_t> polls_;
};

}  // namespace mpireq::track
