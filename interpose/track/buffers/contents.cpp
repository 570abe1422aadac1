#include "interpose/track/buffers/contents.hpp"

#include <sys/uio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <atomic>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/track/rank.hpp"

namespace mpireq::track {
namespace {

constexpr std::int64_t page_size = 4096;  // no system's is smaller

// A system call costs more than a small message. The allocator unmaps large blocks unseen, so
// those are asked about each time.
constexpr std::int64_t longest_remembered = 64 * 1024;
std::array<std::atomic<std::int64_t>, 512> readable_pages;

std::atomic<std::int64_t>& place_of(std::int64_t page) {
  return readable_pages[static_cast<std::uint64_t>(page) % readable_pages.size()];
}

// Until visit(page) returns false.
template <class Visit>
bool each_page(const Footprint& bytes, Visit visit) {
  std::int64_t last = -1;
  for (const Run& run : bytes.runs()) {
    const bool dense = run.stride <= page_size;
    for (std::int64_t block = 0; block < (dense ? 1 : run.count); ++block) {
      const std::int64_t begin = run.begin + block * run.stride;
      const std::int64_t end = dense ? run.end() : begin + run.length;
      for (std::int64_t page = begin / page_size; page * page_size < end; ++page) {
        if (page != last && !visit(page)) return false;
        last = page;
      }
    }
  }
  return true;
}

// Has the kernel read a byte of each page: where that cannot be done it fails, with no signal.
[[gnu::noinline]] bool probe(const Footprint& bytes) {
  const runtime::ErrnoAndCancelGuard guard;
  std::array<iovec, 128> pages{};
  std::array<char, pages.size()> copy{};
  std::size_t count = 0;
  const auto flush = [&] {
    const iovec into{copy.data(), count};
    const ssize_t got = process_vm_readv(getpid(), &into, 1, pages.data(), count, 0);
    if (got < 0 && errno != EFAULT) {
      note("this system refuses process_vm_readv, so buffer-modified is not checked");
    }
    count = 0;
    return got == static_cast<ssize_t>(into.iov_len);
  };
  const auto add = [&](std::int64_t page) {
    pages[count++] = {reinterpret_cast<void*>(std::max(page * page_size, bytes.low())), 1};
    return count < pages.size() || flush();
  };
  return each_page(bytes, add) && flush();
}

bool known(std::int64_t page) { return place_of(page).load(std::memory_order_relaxed) == page; }

bool is_readable(const Footprint& bytes) {
  const std::int64_t first = bytes.low() / page_size;
  if (bytes.high() <= (first + 1) * page_size && known(first)) return true;
  if (bytes.high() - bytes.low() > longest_remembered) return probe(bytes);
  const auto remember = [](std::int64_t page) {
    place_of(page).store(page, std::memory_order_relaxed);
    return true;
  };
  return each_page(bytes, known) || (probe(bytes) && each_page(bytes, remember));
}

}  // namespace

[[gnu::flatten]] std::uint64_t checksum(const Footprint& bytes) {
  if (bytes.low() < page_size || !is_readable(bytes)) return 0;
  std::uint64_t sum = 0;
  for (const Run& run : bytes.runs()) {
    for (std::int64_t block = 0; block < run.count; ++block) {
      const auto* begin = reinterpret_cast<const void*>(run.begin + block * run.stride);
      sum = XXH3_64bits_withSeed(begin, run.length, sum);
    }
  }
  return runtime::read_unchecked(&sum);  // A buffer may have padding.
}

void forget_readable_pages() {
  for (auto& page : readable_pages) page.store(0, std::memory_order_relaxed);
}

}  // namespace mpireq::track
