// Where the buffers of calls lay, under --check. The viewer compares them with the variables there.
#pragma once

#include <cstddef>
#include <cstring>

#include "report/format/schema/sites.hpp"

namespace mpireq::state {

enum class Storage : std::uint8_t { heap, global, stack };

struct Buffer {
  static constexpr Type type = Type::buffer;
  const Site* site;
  const Site* allocated_by;
  Frame place;  // of a global, or the return address into the frame that holds the buffer
  std::int64_t offset, frame_pointer_offset;
  std::uint64_t block_bytes, bytes, count, element_bytes, stride;
  Text<32> datatype, basic_type;
  std::uint32_t basic_bytes;
  Storage storage;
  std::uint8_t written;
  std::uint16_t spare;
  std::uint64_t checksum;  // tells a record that was being written from a whole one

  std::uint64_t content_hash() const {
    std::array<std::uint64_t, offsetof(Buffer, checksum) / 8> words{};
    std::memcpy(words.data(), this, sizeof words);
    std::uint64_t hash = 1;
    for (const std::uint64_t word : words) hash = (hash ^ word ^ hash >> 32) * 0x100'0000'01b3;
    return hash;
  }
};

}  // namespace mpireq::state

namespace mpireq::format {

// One call's buffer, from its first byte to its last. It has `allocated_by`, `module` or `frame`.
struct Buffer {
  MPIREQ_RECORD;
  MPIREQ_FIELD(Index, site, required, in_sites) = 0;
  MPIREQ_RECORDED(bool, written, written) = false;
  MPIREQ_RECORDED(std::uint64_t, bytes, bytes, required) = 0;
  MPIREQ_RECORDED(std::uint64_t, count, count) = 0;
  MPIREQ_RECORDED(std::string, datatype, datatype);
  MPIREQ_RECORDED(std::string, basic_type, basic_type);  // if it has only one
  MPIREQ_RECORDED(std::uint64_t, basic_bytes, basic_bytes) = 0;
  // Only of a datatype with displacements of its own, which may lead to other variables.
  MPIREQ_RECORDED(std::uint64_t, element_bytes, element_bytes) = 0;
  MPIREQ_RECORDED(std::uint64_t, stride, stride) = 0;

  MPIREQ_RECORDED(std::optional<Index>, allocated_by, allocated_by, in_sites);
  MPIREQ_RECORDED(std::uint64_t, block_bytes, block_bytes) = 0;
  MPIREQ_FIELD(std::optional<Index>, module, in_modules);
  MPIREQ_FIELD(std::optional<Index>, frame, in_frames);
  // From the start of the block, from address 0 of the module, or from the frame's CFA.
  MPIREQ_RECORDED(std::int64_t, offset, offset) = 0;
  MPIREQ_RECORDED(std::int64_t, frame_pointer_offset, frame_pointer_offset) = 0;
};

// Whether a datatype is about the one object in which its buffer starts, `offset` bytes in.
inline bool describes_one_object(const auto& buffer, std::uint64_t size, std::uint64_t offset) {
  return buffer.element_bytes <= size - offset && buffer.stride <= size;
}

}  // namespace mpireq::format
