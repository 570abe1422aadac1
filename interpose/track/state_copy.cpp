#include "interpose/track/state_copy.hpp"

#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "interpose/track/arena.hpp"
#include "report/format/descriptor.hpp"

namespace mpireq::track {
namespace {

constexpr std::size_t block_bytes = 16'384;

}  // namespace

int StateCopy::update() {
  if (!file_.is_open_as(descriptor_)) descriptor_ = file_.open_again();
  if (descriptor_ < 0) return errno;
  const int error = write_changes();
  if (error == 0) return 0;
  hashes_.clear();
  if (format::may_grow_to(state::header_bytes)) {
    [[maybe_unused]] const int ignored = ftruncate(descriptor_, state::header_bytes);
  }
  return error;
}

// From the end to the start, so that whatever a block refers to is there before it.
int StateCopy::write_changes() {
  const auto segments = arena.segments();
  std::size_t start = 0;
  for (const auto segment : segments) start += segment.size();
  if (start / block_bytes != hashes_.size()) {
    if (!format::may_grow_to(start) || ftruncate(descriptor_, static_cast<off_t>(start)) != 0) {
      return errno;
    }
    hashes_.resize(start / block_bytes);
  }
  std::vector<std::byte> buffer(block_bytes);
  for (auto segment = segments.rbegin(); segment != segments.rend(); ++segment) {
    start -= segment->size();
    const std::size_t used = Arena::bytes_in_use(*segment);
    for (std::size_t block = (used + block_bytes - 1) / block_bytes; block-- > 0;) {
      const std::size_t offset = block * block_bytes;
      const auto bytes = std::span(buffer).first(std::min(block_bytes, used - offset));
      std::memcpy(bytes.data(), segment->data() + offset, bytes.size());
      if (block == 0) {
        const std::uint32_t is_copy = 1;
        std::memcpy(&bytes[offsetof(state::Segment, is_copy)], &is_copy, sizeof is_copy);
        std::memcpy(&bytes[offsetof(state::Segment, used)], &used, sizeof used);
      }
      const std::uint64_t hash = XXH3_64bits(bytes.data(), bytes.size());
      if (std::exchange(hashes_[start / block_bytes + block], hash) == hash) continue;
      if (const int error = write_at(descriptor_, bytes, start + offset)) return error;
    }
  }
  return 0;
}

void StateCopy::sync() const {
  if (file_.is_open_as(descriptor_)) fdatasync(descriptor_);
}

void StateCopy::remove() {
  if (file_.is_open_as(descriptor_)) close(descriptor_);
  descriptor_ = -1;
  hashes_.clear();
  file_.remove();
}

}  // namespace mpireq::track
