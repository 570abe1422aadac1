// Each rank's part of a window, and how far its own calls reached into the other parts.
#pragma once

#include <bit>

#include "report/format/schema/sites.hpp"

namespace mpireq::state {

// These records are used again, and their members mean something only together. So a reader skips
// one whose checksum is not its digest().
inline std::uint32_t digest_of(auto... members) {
  std::uint64_t sum = 1;
  std::uint64_t factor = 1;
  ((sum += std::rotl(static_cast<std::uint64_t>(members) * (factor *= 0x9e37'79b9'7f4a'7c15), 17)),
   ...);
  return static_cast<std::uint32_t>(sum ^ sum >> 32);
}

struct Window {
  static constexpr Type type = Type::window;
  std::uint64_t id;  // its communicator record's
  const Site* site;
  std::int64_t base, size, unit;  // `base` is 0, or the lowest address that was ever attached
  std::uint32_t dynamic;
  std::uint32_t checksum;

  std::uint32_t digest() const { return digest_of(id, base, size, unit, dynamic); }
};

// The byte at displacement * unit + offset. Only the target knows the unit.
struct TargetByte {
  std::int64_t displacement, offset;
};

// The outermost bytes that one thread's calls from one site touched in one target.
struct Reach {
  static constexpr Type type = Type::reach;
  std::uint64_t window;  // an id, or 0 if the record is spare
  const Site* site;
  TargetByte lowest, highest;  // by a guess of the unit
  TargetByte most_displaced;   // the highest if the unit is large
  std::int32_t target;         // a world rank
  std::uint32_t checksum;

  std::uint32_t digest() const {
    return digest_of(window, reinterpret_cast<std::uintptr_t>(site), target, lowest.displacement,
                     lowest.offset, highest.displacement, highest.offset,
                     most_displaced.displacement, most_displaced.offset);
  }
};

}  // namespace mpireq::state

namespace mpireq::format {

// A call touched the byte at displacement * unit + offset in each of these world ranks.
struct Reach {
  MPIREQ_RECORD;
  MPIREQ_FIELD(Index, site, required, in_sites) = 0;
  MPIREQ_FIELD(std::int64_t, first_target, required) = 0;
  MPIREQ_FIELD(std::int64_t, targets, required) = 0;
  MPIREQ_FIELD(std::int64_t, displacement) = 0;
  MPIREQ_FIELD(std::int64_t, offset) = 0;
};

struct Window {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, id, required);
  MPIREQ_RECORDED(std::optional<Index>, site, site, in_sites);  // that created it
  MPIREQ_RECORDED(bool, dynamic, dynamic) = false;
  MPIREQ_RECORDED(std::int64_t, base, base) = 0;
  MPIREQ_RECORDED(std::int64_t, size, size) = 0;
  MPIREQ_RECORDED(std::int64_t, unit, unit) = 0;
  MPIREQ_FIELD(std::vector<Reach>, reaches);
};

}  // namespace mpireq::format
