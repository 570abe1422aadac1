#include "interpose/track/heap.hpp"

#include <sys/mman.h>

#include <array>
#include <bit>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/track/arena.hpp"

namespace mpireq::track::heap {
namespace {

// Lies just before the memory that is given out.
struct Prefix {
  std::size_t block_size;
  std::size_t offset;  // of that memory in its block
};

constexpr std::size_t granule = sizeof(Prefix);
constexpr std::size_t largest_fine = 256;       // up to here, each multiple of a granule has a list
constexpr std::size_t largest_listed = 65'536;  // a larger block has a mapping of its own
constexpr std::size_t refill_bytes = 2048;

// A stack of free blocks of one size. The low bits of its head hold an address. The others count
// its changes, so a block that was taken and put back does not pass for an unchanged head. Blocks
// stay mapped, so the link of one that another thread has just taken can still be read.
class FreeList {
 public:
  // Acquire pairs with push(): the block's last user has done with it.
  void* pop() {
    for (std::uint64_t head = head_.load(std::memory_order_acquire); block_in(head);) {
      const std::uint64_t next = link_of(block_in(head)).load(std::memory_order_relaxed);
      if (head_.compare_exchange_weak(head, after(head, next), std::memory_order_acquire)) {
        return block_in(head);
      }
    }
    return nullptr;
  }

  void push(void* block) {
    const auto address = reinterpret_cast<std::uintptr_t>(block);
    std::uint64_t head = head_.load(std::memory_order_relaxed);
    do {
      link_of(block).store(head, std::memory_order_relaxed);
    } while (!head_.compare_exchange_weak(head, after(head, address), std::memory_order_release,
                                          std::memory_order_relaxed));
  }

 private:
  static constexpr std::uint64_t address_mask = (std::uint64_t{1} << 48) - 1;

  static void* block_in(std::uint64_t head) { return reinterpret_cast<void*>(head & address_mask); }
  static std::uint64_t after(std::uint64_t head, std::uint64_t address) {
    return ((head | address_mask) + 1) | (address & address_mask);
  }
  static std::atomic_ref<std::uint64_t> link_of(void* block) {
    return std::atomic_ref(*static_cast<std::uint64_t*>(block));
  }

  std::atomic<std::uint64_t> head_{};
};

constinit std::array<FreeList, largest_fine / granule + std::bit_width(largest_listed) + 1> lists;

FreeList& list_for(std::size_t size) {
  return lists[size <= largest_fine ? size / granule
                                    : largest_fine / granule + std::bit_width(size)];
}

std::size_t block_size_for(std::size_t size) {
  if (size <= largest_fine) return (size + granule - 1) / granule * granule;
  return size <= largest_listed ? std::bit_ceil(size) : size;
}

void* take_block(std::size_t size) {
  if (size > largest_listed) return map_private(size);
  if (void* block = list_for(size).pop()) return block;
  const std::size_t count = std::max<std::size_t>(refill_bytes / size, 1);
  auto* blocks = private_arena.allocate<std::byte>(count * size);
  for (std::size_t index = count - 1; index > 0; --index)
    list_for(size).push(blocks + index * size);
  return blocks;
}

}  // namespace

void* allocate(std::size_t size, std::size_t alignment) {
  throw_if_a_test_asks();
  if (size > PTRDIFF_MAX) throw std::bad_alloc();
  alignment = std::max(alignment, granule);
  const std::size_t block_size = block_size_for(size + alignment);
  const auto block = reinterpret_cast<std::uintptr_t>(take_block(block_size));
  const std::uintptr_t memory = (block + alignment) & ~(alignment - 1);
  reinterpret_cast<Prefix*>(memory)[-1] = {block_size, memory - block};
  return reinterpret_cast<void*>(memory);
}

void release(void* memory) {
  if (!memory) return;
  const Prefix prefix = static_cast<const Prefix*>(memory)[-1];
  void* block = static_cast<std::byte*>(memory) - prefix.offset;
  if (prefix.block_size <= largest_listed) return list_for(prefix.block_size).push(block);
  const runtime::ErrnoAndCancelGuard guard;
  munmap(block, prefix.block_size);
}

}  // namespace mpireq::track::heap
