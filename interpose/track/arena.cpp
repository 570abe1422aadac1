#include "interpose/track/arena.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "interpose/runtime/discreet.hpp"

namespace mpireq::track {
namespace {

constexpr std::size_t first_segment = 4 * state::segment_alignment;
constexpr std::size_t largest_step = 128 * state::segment_alignment;

constexpr std::size_t round_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step * step;
}

}  // namespace

int Arena::back_with(int file, Overflow overflow) {
  struct stat status {};
  if (fstat(file, &status) != 0) return errno;
  inode_ = status.st_ino;
  device_ = status.st_dev;
  overflow_ = overflow;
  file_ = file;
  void* memory = map_file(first_segment);
  if (!memory) {
    file_ = -1;
    return errno;
  }
  install(nullptr, memory, first_segment);
  return 0;
}

void* Arena::claim(std::size_t count, std::size_t stride) {
  const std::size_t size = round_up(sizeof(state::Chunk) + count * stride, state::chunk_alignment);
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
        chunk->count = count;
        chunk->stride = stride;
        return chunk + 1;
      }
      offset += taken;
    }
    grow(segment, size);
  }
}

void Arena::grow(Segment* full, std::size_t needed) {
  const runtime::Discreet discreet;
  const std::size_t step = full ? std::min(2 * full->size, largest_step) : first_segment;
  const std::size_t size =
      std::max(step, round_up(sizeof(state::Segment) + needed, state::segment_alignment));
  void* memory = file_ >= 0 ? map_file(size) : nullptr;
  if (!memory) {
    if (const int error = errno; file_.exchange(-1) >= 0) overflow_(error);
    memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
  }
  install(full, memory, size);
}

// The space is reserved before it is used: on a full disk, a store to a hole would raise SIGBUS.
void* Arena::map_file(std::size_t size) {
  const int file = file_;
  const auto offset = static_cast<off_t>(file_size_.fetch_add(size));
  // The program may have closed our descriptor, and have a file of its own under that number.
  struct stat status {};
  if (fstat(file, &status) != 0 || status.st_ino != inode_ || status.st_dev != device_) {
    errno = EBADF;
    return nullptr;
  }
  // Passing this limit would end the process with SIGXFSZ.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur) {
    errno = EFBIG;
    return nullptr;
  }
  do {
    errno = posix_fallocate(file, offset, static_cast<off_t>(size));
  } while (errno == EINTR);
  if (errno != 0) return nullptr;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
  return memory == MAP_FAILED ? nullptr : memory;
}

void Arena::install(Segment* full, void* memory, std::size_t size) {
  auto* segment = new (memory)
      Segment{{state::magic, state::version, reinterpret_cast<std::uintptr_t>(memory), size}, full};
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
  return result;
}

}  // namespace mpireq::track
