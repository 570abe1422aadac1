// The memory that a rank's state lives in: shared memory, or private memory if that fails.
#pragma once

#include <algorithm>
#include <atomic>
#include <new>
#include <span>
#include <string_view>
#include <vector>

#include "report/format/state_layout.hpp"

namespace mpireq::track {

// Lock-free, and never gives memory back, so a pointer into it is valid for ever. A chunk is
// claimed by a compare-and-swap of its size word: a thread that dies at any point leaves a row of
// chunks that can still be walked. Throws std::bad_alloc.
class Arena {
 public:
  // Gives zeroed memory for a segment, or null if the arena is to use private memory.
  using Source = void* (*)(std::size_t size);

  // Before the first allocation.
  void back_with(Source source) { source_ = source; }

  // Readers skip the records until publish().
  template <class T>
  T* allocate(std::size_t count = 1) {
    static_assert(alignof(T) <= sizeof(state::Chunk));
    T* records = static_cast<T*>(claim(lead<T>(), count, sizeof(T), state::record_size<T>()));
    for (std::size_t index = 0; index < count; ++index) new (records + index) T();
    return records;
  }

  // Release: whoever sees the type sees the records.
  template <class T>
  static T* publish(T* records) {
    reinterpret_cast<state::Chunk*>(reinterpret_cast<char*>(records) - lead<T>())
        ->type.atomic()
        .store(T::type, std::memory_order_release);
    return records;
  }

  // The oldest first.
  std::vector<std::span<const std::byte>> segments() const;

  // The part of a segment that has been given out.
  static std::size_t bytes_in_use(std::span<const std::byte> segment);

 private:
  struct Segment : state::Segment {
    const Segment* previous;
  };
  static_assert(sizeof(Segment) == sizeof(state::Segment));

  template <class T>
  static constexpr std::size_t lead() {
    if constexpr (requires { T::type; }) return state::first_record(T::type);
    return sizeof(state::Chunk);
  }

  void* claim(std::size_t lead, std::size_t count, std::size_t stride, std::uint16_t record_size);
  void grow(Segment* full, std::size_t needed);

  std::atomic<Segment*> newest_{};
  Source source_ = nullptr;
};

inline constinit Arena arena;

// For what no reader of the state needs.
inline constinit Arena private_arena;

// Zeroed memory of this process alone. Throws std::bad_alloc.
void* map_private(std::size_t size);

// A test that defines this function decides which allocations fail.
extern "C" [[gnu::weak, gnu::visibility("default")]] bool mpireq_test_allocation_fails();

inline void throw_if_a_test_asks() {
  if (mpireq_test_allocation_fails && mpireq_test_allocation_fails()) throw std::bad_alloc();
}

// For containers that only grow.
template <class T>
struct ArenaAllocator {
  using value_type = T;
  ArenaAllocator() = default;
  template <class Other>
  explicit ArenaAllocator(const ArenaAllocator<Other>& /*other*/) {}
  T* allocate(std::size_t count) {
    return reinterpret_cast<T*>(private_arena.allocate<std::byte>(count * sizeof(T)));
  }
  void deallocate(T* /*memory*/, std::size_t /*count*/) {}
  bool operator==(const ArenaAllocator&) const = default;
};
template <class T>
using ArenaVector = std::vector<T, ArenaAllocator<T>>;

template <std::size_t size>
void assign(state::Text<size>& to, std::string_view text) {
  *std::copy_n(text.begin(), std::min(text.size(), size - 1), to.begin()) = '\0';
}

}  // namespace mpireq::track
