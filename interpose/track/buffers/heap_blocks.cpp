#include "interpose/track/buffers/heap_blocks.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <bit>
#include <map>
#include <mutex>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/track/buffers/buffers.hpp"

namespace mpireq::track {
namespace {

// A block whose size has its highest bit at position n is on level n. No two live blocks of that
// level start in the same 2^n bytes, so that part of the address chooses the entry, and any address
// within a block leads to it in three tries. A block displaces one that has the same entry.
constexpr int first_level = 5, level_count = 32;
constexpr std::size_t entries_per_level = 16'384;

// Threads may race for an entry. `seal` is a hash of the rest, so a mix of two is no entry at all,
// and no order between the stores is needed. The program orders an allocation before its use.
struct BlockEntry {
  Relaxed<std::uintptr_t> begin;
  Relaxed<std::uint64_t> size;
  Relaxed<std::uint64_t> origin;  // the return address, with the Allocator in its top byte
  std::atomic<std::uint64_t> seal;
};

BlockEntry* block_entries = nullptr;
constinit Relaxed<std::uint32_t> levels_used;
constinit Relaxed<std::uint64_t> block_generation;  // part of each seal
thread_local int last_level = 0;

struct MpiBlock {
  std::size_t size;
  const state::Site* site;
};
auto&& mpi_blocks = runtime::NeverDestroyed<std::map<std::uintptr_t, MpiBlock>>().value;
std::atomic<std::uint64_t> mpi_block_changes;  // `buffer_mutex` guards both

// glibc keeps this word before each block: the size of its chunk, and three flags.
struct ChunkHeader {
  std::uint64_t word;

  std::uint64_t size() const { return word & ~std::uint64_t{7}; }
  std::uint64_t usable() const { return size() - ((word & 2) != 0 ? 16 : 8); }
  int level() const { return static_cast<int>(std::bit_width(size() >> first_level)) - 1; }
};

BlockEntry& entry_at(int level, std::uintptr_t address, int back = 0) {
  const std::size_t cell = (address >> (level + first_level)) - back;
  return block_entries[level * entries_per_level + cell % entries_per_level];
}

// Negative if the block is not to be kept. The header of a tagged pointer may not be read.
int level_of(const void* memory) {
  if (!memory || runtime::bits(memory) >> 56 != 0) return -1;
  const int level = ChunkHeader{static_cast<const std::uint64_t*>(memory)[-1]}.level();
  return level < level_count ? level : -1;
}

std::uint64_t seal_of(std::uintptr_t begin, std::uint64_t size, std::uint64_t origin) {
  return runtime::hash(begin + (block_generation << 48), size, origin) | 1;
}

std::optional<HeapBlock> find_on_level(int level, std::uintptr_t address) {
  for (int back = 0; back < 3; ++back) {
    const BlockEntry& entry = entry_at(level, address, back);
    const std::uintptr_t begin = entry.begin;
    const std::uint64_t size = entry.size;
    if (address - begin >= std::max<std::uint64_t>(size, 1)) continue;
    const std::uint64_t origin = entry.origin;
    const Validity validity{&entry.seal, seal_of(begin, size, origin)};
    if (!validity.holds()) continue;
    last_level = level;
    return HeapBlock{begin, size, validity, nullptr, Allocator(origin >> 56), origin << 8 >> 8};
  }
  return std::nullopt;
}

std::optional<HeapBlock> find_mpi_block(std::uintptr_t address) {
  if (mpi_block_changes.load(std::memory_order_relaxed) == 0) return std::nullopt;
  const std::lock_guard lock(buffer_mutex);
  const auto after = mpi_blocks.upper_bound(address);
  if (after == mpi_blocks.begin()) return std::nullopt;
  const auto& [begin, block] = *std::prev(after);
  if (address - begin >= block.size) return std::nullopt;
  return HeapBlock{begin, block.size, {&mpi_block_changes, mpi_block_changes}, block.site};
}

// It may have a pointer to the allocator's own free(), which no hook sees.
bool may_free_unseen(const std::optional<runtime::Image>& image) {
  bool found = !image;
  if (image) {
    image->each_import([&](const runtime::Image::Import& import) {
      found |= import.name == "dlsym" || import.name == "dlvsym" ||
               ((import.name == "free" || import.name == "realloc") && !import.only_called);
    });
  }
  return found;
}

}  // namespace

void open_heap_blocks() {
  block_entries =
      static_cast<BlockEntry*>(map_private(level_count * entries_per_level * sizeof(BlockEntry)));
}

void add_heap_block(void* memory, std::size_t size, Allocator by, const void* return_address) {
  const int level = level_of(memory);
  if (level < 0) return;
  if ((levels_used >> level & 1) == 0) levels_used.atomic().fetch_or(1U << level);
  const std::uintptr_t begin = runtime::bits(memory);
  const std::uint64_t origin = runtime::bits(return_address) | runtime::bits(by) << 56;
  BlockEntry& entry = entry_at(level, begin);
  entry.begin = begin;
  entry.size = size;
  entry.origin = origin;
  entry.seal.store(seal_of(begin, size, origin), std::memory_order_relaxed);
}

void set_origin(const void* memory, std::size_t size, Allocator by, const void* return_address) {
  const int level = ChunkHeader{std::max<std::uint64_t>((size + 23) / 16 * 16, 32)}.level();
  if (level >= level_count) return;
  const BlockEntry& entry = entry_at(level, runtime::bits(memory));
  if (entry.seal.load(std::memory_order_relaxed) ==
      seal_of(runtime::bits(memory), size, entry.origin)) {
    add_heap_block(const_cast<void*>(memory), size, by, return_address);
  }
}

void remove_heap_block(const void* memory) {
  const int level = levels_used != 0 ? level_of(memory) : -1;
  if (level < 0) return;
  BlockEntry& entry = entry_at(level, runtime::bits(memory));
  if (entry.begin == runtime::bits(memory)) entry.seal.store(0, std::memory_order_relaxed);
}

void remove_all_heap_blocks() { block_generation.atomic().fetch_add(1); }

void add_mpi_block(const void* memory, std::size_t size, const state::Site& by) {
  const std::lock_guard lock(buffer_mutex);
  mpi_blocks[runtime::bits(memory)] = {size, &by};
  ++mpi_block_changes;
}

std::size_t remove_mpi_block(const void* memory) {
  const std::lock_guard lock(buffer_mutex);
  ++mpi_block_changes;
  const auto node = mpi_blocks.extract(runtime::bits(memory));
  return node ? node.mapped().size : 0;
}

std::optional<HeapBlock> find_heap_block(std::uintptr_t address) {
  if (const auto block = find_mpi_block(address)) return block;
  std::uint32_t levels = levels_used;
  for (int level = last_level; levels != 0; level = std::countr_zero(levels)) {
    levels &= ~(1U << level);
    if (const auto block = find_on_level(level, address)) return block;
  }
  return std::nullopt;
}

bool surely_ends_before(const HeapBlock& block, std::uintptr_t end) {
  if (block.site) return !misses_completions();
  const runtime::ErrnoAndCancelGuard guard;
  if (!hook_new_files()) return false;
  const auto known = find_heap_block(block.begin);
  if (!known || known->validity.value != block.validity.value) return false;

  ChunkHeader chunk{};
  const iovec into{&chunk, sizeof chunk};
  const iovec from{reinterpret_cast<void*>(block.begin - sizeof chunk), sizeof chunk};
  if (process_vm_readv(getpid(), &into, 1, &from, 1, 0) != sizeof chunk) return false;
  // glibc adds less than two of its smallest chunks, or two pages to a block that it maps.
  const std::uint64_t most_added = (chunk.word & 2) != 0 ? 2 * getpagesize() : 64;
  const bool aligned = block.allocator == Allocator::aligned;
  if (chunk.usable() < block.size || (!aligned && chunk.usable() - block.size > most_added)) {
    return false;
  }
  if (end > block.begin + chunk.usable()) return true;
  // A slightly larger block would have the same header.
  return !may_free_unseen(runtime::Image::at(0)) &&
         !may_free_unseen(
             runtime::Image::containing(reinterpret_cast<void*>(block.return_address)));
}

const state::Site& allocating_site(const HeapBlock& block) {
  static constexpr Routine routines[] = {
      {"malloc"}, {"calloc"}, {"realloc"}, {"an aligned allocation"}, {"operator new"}};
  if (block.site) return *block.site;
  const state::Frame frame = ModuleCache().frame(block.return_address);
  return intern_site(routines[runtime::bits(block.allocator)], {&frame, 1}, false);
}

}  // namespace mpireq::track
