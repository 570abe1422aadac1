// The blocks that the program has allocated, and the sizes that it asked for.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "interpose/track/sites.hpp"

namespace mpireq::track {

enum class Allocator : std::uint8_t { malloc, calloc, realloc, aligned, operator_new };

// Tells cheaply whether what was found out about some memory still holds.
struct Validity {
  static inline constinit const std::atomic<std::uint64_t> constant{0};
  const std::atomic<std::uint64_t>* word = &constant;
  std::uint64_t value = 0;

  bool holds() const { return word->load(std::memory_order_relaxed) == value; }
};

struct HeapBlock {
  std::uintptr_t begin = 0;
  std::uint64_t size = 0;
  Validity validity;
  const state::Site* site = nullptr;  // of MPI_Alloc_mem; otherwise the next two are set
  Allocator allocator = Allocator::malloc;
  std::uintptr_t return_address = 0;

  std::uintptr_t end() const { return begin + size; }
};

// Before the first block is added. They must all be glibc's, whose headers are read.
void open_heap_blocks();

// These take no lock and no memory, so they may run in any thread, signal handler or child.
void add_heap_block(void* memory, std::size_t size, Allocator by, const void* return_address);
// Of a block that was just added. `memory` may as well be from another allocator.
void set_origin(const void* memory, std::size_t size, Allocator by, const void* return_address);
void remove_heap_block(const void* memory);  // before it is freed
void remove_all_heap_blocks();

void add_mpi_block(const void* memory, std::size_t size, const state::Site& by);
std::size_t remove_mpi_block(const void* memory);  // returns its size, or 0

// It may have been freed unseen.
std::optional<HeapBlock> find_heap_block(std::uintptr_t address);

// Asks the allocator, and is slow. False if there is any doubt that the block ends before `end`.
bool surely_ends_before(const HeapBlock& block, std::uintptr_t end);

const state::Site& allocating_site(const HeapBlock& block);

}  // namespace mpireq::track
