// From a handle value to its request.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "interpose/track/intern_table.hpp"
#include "interpose/track/request.hpp"

namespace mpireq::track {

// A handle value that MPI gives to every request that completes at once. Its requests are kept in
// piles, one for each thread (piles.hpp).
struct SharedValue {
  std::uint64_t handle;
  std::uint32_t index;                 // counts the shared values
  std::atomic<int> kind{};             // the one kind that may keep this value; 0 until one has
  std::atomic<std::int64_t> debts{};   // completed by a thread whose own pile was empty
  std::atomic<std::int64_t> of_mpi{};  // live requests that MPI made for itself
};

// What a slot holds: nothing yet, a shared value for ever, or the last request to have the value.
class Entry {
 public:
  Entry() = default;
  explicit Entry(const state::Request* request)
      : bits_(reinterpret_cast<std::uintptr_t>(request)) {}
  explicit Entry(SharedValue* value) : bits_(reinterpret_cast<std::uintptr_t>(value) | 1) {}

  bool empty() const { return bits_ == 0; }
  bool is_shared() const { return (bits_ & 1) != 0; }
  SharedValue& shared() const { return *reinterpret_cast<SharedValue*>(bits_ - 1); }
  Request* request() const { return is_shared() ? nullptr : reinterpret_cast<Request*>(bits_); }
  // For the state's lists of awaited requests, whose readers skip what is no request.
  const state::Request* stored() const { return reinterpret_cast<const state::Request*>(bits_); }

  // The request, if it is live and still has this handle.
  Request* live(std::uint64_t handle) const {
    Request* found = request();
    // Acquire pairs with the release that made it live, after its other fields were written.
    const bool is_live =
        found && found->status.atomic().load(std::memory_order_acquire) != state::Status::vacant;
    return is_live && found->handle == handle ? found : nullptr;
  }

 private:
  std::uintptr_t bits_ = 0;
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

  // Handles that are addresses of large objects differ in no bit below `shift`.
  void set_shift(int shift) { shift_ = shift; }

  Entry find(std::uint64_t handle) const {
    const std::uint64_t number = handle >> shift_;
    const Page* page = pages_.find(number / page_size);
    return page ? page->slots[number % page_size].load(std::memory_order_acquire) : Entry();
  }

  Slot& slot(std::uint64_t handle) {
    const std::uint64_t number = handle >> shift_;
    Page* page = pages_.find(number / page_size);
    if (!page) [[unlikely]] {
      page = add_page(number / page_size);
    }
    return page->slots[number % page_size];
  }

  // Marks a value as shared, at its first use.
  Entry share(std::uint64_t handle);

 private:
  static constexpr std::size_t page_size = 512;
  struct Page : Interned {
    std::array<Slot, page_size> slots;
  };

  Page* add_page(std::uint64_t key);

  int shift_ = 0;
  std::atomic<std::uint32_t> shared_values_{};
  InternTable<Page, 15> pages_;
};

inline constinit HandleTable handle_table;

}  // namespace mpireq::track
