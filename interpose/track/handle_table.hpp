// From a handle value to its request.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <type_traits>

#include "interpose/track/intern_table.hpp"
#include "report/format/state_layout.hpp"

namespace mpireq::track {

struct Request;

// A handle value that MPI gives to every request that completes at once. Its requests are kept in
// lists, one for each thread (shared_handle_lists.hpp).
struct SharedValue {
  static constexpr std::uint32_t most = 256;  // MPICH has the most: one for each of its kinds

  std::uint64_t handle;
  std::uint32_t index;      // counts the shared values
  std::atomic<int> kind{};  // the one kind that may keep this value; 0 until one has
  std::atomic<std::int64_t>
      deferred_completions{};          // completed by a thread whose own list was empty
  std::atomic<std::int64_t> of_mpi{};  // live requests that MPI made for itself
};

// What a slot holds: nothing yet, a shared value for ever, or the last request to have the value.
class Entry {
 public:
  Entry() = default;
  explicit Entry(const state::Request* request) : bits_(reinterpret_cast<std::intptr_t>(request)) {}
  explicit Entry(SharedValue* value) : bits_(~reinterpret_cast<std::intptr_t>(value)) {}

  bool empty() const { return bits_ == 0; }
  bool is_shared() const { return bits_ < 0; }
  SharedValue& shared() const { return *reinterpret_cast<SharedValue*>(~bits_); }
  bool is_request() const { return bits_ > 0; }
  Request& operator*() const { return *reinterpret_cast<Request*>(bits_); }
  Request* request() const { return is_request() ? &**this : nullptr; }
  // For the state's lists of awaited requests, whose readers skip what is no request.
  const state::Request* stored() const { return reinterpret_cast<const state::Request*>(bits_); }

  // The request, if it is live and still has this handle.
  Request* live(std::uint64_t handle) const {
    const state::Request* found = stored();
    // Acquire pairs with the release that made it live, after its other fields were written.
    if (unlikely(!is_request()) ||
        unlikely(found->status.atomic().load(std::memory_order_acquire) == state::Status::vacant)) {
      return nullptr;
    }
    return likely(found->handle == handle) ? request() : nullptr;
  }

 private:
  std::intptr_t bits_ = 0;  // negative for a shared value: one test tells all three apart
};

// MPI recycles handle values, so there are never many more than the peak of live requests, and they
// lie close together. The table therefore gives each value a slot for ever, in pages of neighbours.
// It grows by adding a page: nothing moves, and nothing is deleted.
//
// Creating a request stores its record in the slot. Ending one only marks the record vacant. That
// settles the race in which MPI hands a value to another thread before the wrapper that freed it
// has resumed: the late wrapper holds its own record and never writes the slot.
class HandleTable {
 public:
  using Slot = std::atomic<Entry>;

 private:
  static constexpr std::size_t page_size = 512;
  struct Page : Interned {
    std::array<Slot, page_size> slots;
  };

 public:
  // The page that a caller needed last. The next handle is likely to lie there too.
  struct PageHint {
    std::uint64_t key = UINT64_MAX;
    Page* page = nullptr;
  };

  // Handles that are addresses of large objects differ in no bit below `shift`.
  void set_shift(int shift) { shift_ = shift; }
  template <class Handle>
  int shift() const {
    return std::is_pointer_v<Handle> ? shift_ : 0;
  }

  // A loop passes shift() in, having read it once.
  Entry find(std::uint64_t handle, int shift) const {
    const std::uint64_t number = handle >> shift;
    const Page* page = pages_.find(number / page_size);
    return page ? page->slots[number % page_size].load(std::memory_order_acquire) : Entry();
  }
  Entry find(std::uint64_t handle) const { return find(handle, shift_); }

  // Null if it is not on that page.
  static Slot* slot_at(std::uint64_t handle, int shift, const PageHint& mark) {
    const std::uint64_t number = handle >> shift;
    return likely(mark.key == number / page_size) ? &mark.page->slots[number % page_size] : nullptr;
  }
  Slot& slot(std::uint64_t handle, PageHint& mark);
  Slot& slot(std::uint64_t handle) {
    PageHint mark;
    return slot(handle, mark);
  }

  // Marks a value as shared, at its first use.
  Entry share(std::uint64_t handle);

 private:
  int shift_ = 0;
  std::atomic<std::uint32_t> shared_values_{};
  InternTable<Page, 15> pages_;
};

inline constinit HandleTable handle_table;

}  // namespace mpireq::track
