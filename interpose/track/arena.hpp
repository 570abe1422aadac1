// The memory that a rank's state lives in: a mapped file, or private memory if that fails.
#pragma once

#include <sys/types.h>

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
  // Called at most once, with errno's value, when the file can take no more.
  using Overflow = void (*)(int error);

  // Before the first allocation. Returns errno's value if the file cannot be reserved or mapped.
  int back_with(int file, Overflow overflow);

  // Readers skip the records until publish().
  template <class T>
  T* allocate(std::size_t count = 1) {
    static_assert(alignof(T) <= sizeof(state::Chunk));
    T* records = static_cast<T*>(claim(count, sizeof(T)));
    for (std::size_t index = 0; index < count; ++index) new (records + index) T();
    return records;
  }

  // Release: whoever sees the type sees the records.
  template <class T>
  static T* publish(T* records) {
    (reinterpret_cast<state::Chunk*>(records) - 1)
        ->type.atomic()
        .store(T::type, std::memory_order_release);
    return records;
  }

  std::vector<std::span<const std::byte>> segments() const;

 private:
  struct Segment : state::Segment {
    const Segment* previous;
  };
  static_assert(sizeof(Segment) == sizeof(state::Segment));

  void* claim(std::size_t count, std::size_t stride);
  void grow(Segment* full, std::size_t needed);
  void* map_file(std::size_t size);
  void install(Segment* full, void* memory, std::size_t size);

  std::atomic<Segment*> newest_{};
  std::atomic<int> file_{-1};
  std::atomic<std::size_t> file_size_{};
  ino_t inode_ = 0;
  dev_t device_ = 0;
  Overflow overflow_ = nullptr;
};

inline constinit Arena arena;

// For what no reader of the state needs. Unlike malloc it has no lock that a stopped thread could
// hold, so the table grows from here.
inline constinit Arena private_arena;

// For containers that only grow.
template <class T>
struct Lasting {
  using value_type = T;
  Lasting() = default;
  template <class Other>
  explicit Lasting(const Lasting<Other>& /*other*/) {}
  T* allocate(std::size_t count) {
    return reinterpret_cast<T*>(private_arena.allocate<std::byte>(count * sizeof(T)));
  }
  void deallocate(T* /*memory*/, std::size_t /*count*/) {}
  bool operator==(const Lasting&) const = default;
};
template <class T>
using LastingVector = std::vector<T, Lasting<T>>;

template <std::size_t size>
void assign(state::Text<size>& to, std::string_view text) {
  *std::copy_n(text.begin(), std::min(text.size(), size - 1), to.begin()) = '\0';
}

}  // namespace mpireq::track
