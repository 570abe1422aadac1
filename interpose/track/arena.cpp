#include "interpose/track/arena.hpp"

#include <sys/mman.h>

#include "interpose/runtime/errno_and_cancel_guard.hpp"

namespace mpireq::track {
namespace {

constexpr std::size_t first_segment = 4 * state::segment_alignment;
constexpr std::size_t largest_step = 128 * state::segment_alignment;

constexpr std::size_t round_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step * step;
}

}  // namespace

void* map_private(std::size_t size) {
  const runtime::ErrnoAndCancelGuard guard;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return memory;
}

void* Arena::claim(std::size_t lead, std::size_t count, std::size_t stride,
                   std::uint16_t record_size) {
  const std::size_t size = round_up(lead + count * stride, state::chunk_alignment);
  throw_if_a_test_asks();
  if (size > UINT32_MAX) throw std::bad_alloc();
  for (;;) {
    Segment* segment = newest_.load(std::memory_order_acquire);
    for (std::size_t offset = segment ? segment->used.get() : 0;
         segment && offset + size <= segment->size;) {
      auto* chunk = reinterpret_cast<state::Chunk*>(reinterpret_cast<char*>(segment) + offset);
      // Relaxed: the word only shares out memory that is still zero.
      std::uint32_t taken = 0;
      if (chunk->size.atomic().compare_exchange_strong(taken, size, std::memory_order_relaxed)) {
        segment->used = offset + size;
        chunk->record_size = record_size;
        chunk->count = count;
        chunk->stride = stride;
        return reinterpret_cast<char*>(chunk) + lead;
      }
      offset += taken;
    }
    grow(segment, size);
  }
}

void Arena::grow(Segment* full, std::size_t needed) {
  const runtime::ErrnoAndCancelGuard guard;
  const std::size_t step = full ? std::min(2 * full->size, largest_step) : first_segment;
  const std::size_t size =
      std::max(step, round_up(sizeof(state::Segment) + needed, state::segment_alignment));
  void* memory = source_ ? source_(size) : nullptr;
  if (!memory) memory = map_private(size);
  auto* segment = new (memory) Segment{
      {state::magic, state::version, 0, reinterpret_cast<std::uintptr_t>(memory), size}, full};
  segment->used = sizeof *segment;
  // Release publishes the header. If another thread grew first, ours stays empty in the file.
  if (!newest_.compare_exchange_strong(full, segment, std::memory_order_release,
                                       std::memory_order_relaxed)) {
    munmap(memory, size);
  }
}

std::vector<std::span<const std::byte>> Arena::segments() const {
  std::vector<std::span<const std::byte>> result;
  for (const Segment* at = newest_.load(std::memory_order_acquire); at; at = at->previous) {
    result.emplace_back(reinterpret_cast<const std::byte*>(at), at->size);
  }
  std::ranges::reverse(result);
  return result;
}

std::size_t Arena::bytes_in_use(std::span<const std::byte> segment) {
  std::size_t used = reinterpret_cast<const state::Segment*>(segment.data())->used;
  while (used < segment.size()) {
    const std::uint32_t size = reinterpret_cast<const state::Chunk*>(&segment[used])->size;
    if (size == 0) break;
    used += size;
  }
  return used;
}

}  // namespace mpireq::track
