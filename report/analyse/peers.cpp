#include "report/analyse/peers.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <system_error>

#include "report/format/descriptor.hpp"

namespace mpireq::analyse {
namespace {

constexpr std::size_t longest_in_memory = 64;

std::atomic<std::uint64_t> peer_file_bytes;

int peer_file() {
  static std::FILE* const file = std::tmpfile();
  return file ? fileno(file) : -1;
}

}  // namespace

Peers::Peers(std::vector<format::Peer> by_rank) : count_(by_rank.size()) {
  if (count_ > longest_in_memory) {
    const std::size_t bytes = count_ * sizeof(format::Peer);
    offset_ = peer_file_bytes.fetch_add(bytes);
    if (format::may_grow_to(offset_ + bytes) &&
        pwrite(peer_file(), by_rank.data(), bytes, static_cast<off_t>(offset_)) ==
            static_cast<ssize_t>(bytes)) {
      return;
    }
  }
  in_memory_.assign(by_rank.begin(), by_rank.end());
}

std::vector<format::Peer> Peers::read(std::size_t first, std::size_t count) const {
  if (in_memory_.size() == count_) {
    return {in_memory_.data() + first, in_memory_.data() + first + count};
  }
  std::vector<format::Peer> peers(count);
  const std::size_t bytes = count * sizeof(format::Peer);
  const auto offset = static_cast<off_t>(offset_ + first * sizeof(format::Peer));
  if (pread(peer_file(), peers.data(), bytes, offset) != static_cast<ssize_t>(bytes)) {
    throw std::system_error(errno, std::generic_category(), "cannot read a temporary file");
  }
  return peers;
}

format::Peer Peers::find(std::int64_t rank) const {
  for (std::size_t low = 0, high = count_; low < high;) {
    const std::size_t middle = (low + high) / 2;
    const format::Peer peer = read(middle, 1).front();
    if (peer.rank == rank) return peer;
    if (peer.rank < rank) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return {};
}

}  // namespace mpireq::analyse
