// The entries of a rank's event log. docs/event-log.md describes the file.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace mpireq::format {

inline constexpr std::int64_t event_log_layout = 1;

// An entry is one of these in a byte, and then its values. Never change a row; add at the end.
// clang-format off
#define MPIREQ_ENTRIES(ROW)                                                                        \
  ROW(thread, 1)           /* number: whose entries follow */                                      \
  ROW(enter, 2)            /* site, ticks */                                                       \
  ROW(leave, 1)            /* ticks */                                                             \
  ROW(refused, 0)          /* the call failed, or was left by a jump or an exception */            \
  ROW(ranks, 3)            /* first, stride, count: for the next communicator */                   \
  ROW(communicator, 4)     /* number, id, size of the local group, size of the remote one */       \
  ROW(forget, 1)           /* communicator */                                                      \
  ROW(stretch, 5)          /* bytes, and a name in four words: for the next signature */           \
  ROW(signature, 0)        /* has the next number, from 1 */                                       \
  ROW(send, 5)             /* communicator, peer, tag, bytes, signature */                         \
  ROW(receive, 5)          /* the same; also of a probe */                                         \
  ROW(matched_receive, 3)  /* message, bytes, signature */                                         \
  ROW(collective, 3)       /* communicator, its number there, root; -2 if empty */                           \
  ROW(status, 3)           /* source, tag, whether the program ignored it */                       \
  ROW(message, 1)          /* that a matched probe returned */                                     \
  ROW(request, 1)          /* that the call made */                                                \
  ROW(start, 1)            /* request */                                                           \
  ROW(cancel, 1)           /* request */                                                           \
  ROW(complete, 1)         /* request */                                                           \
  ROW(complete_from, 4)    /* request, and as status */                                            \
  ROW(cancelled, 1)        /* request */                                                           \
  ROW(lost, 1)             /* request: it has ended, in a way that is not known */                 \
  ROW(free, 1)             /* request */                                                           \
  ROW(window, 3)           /* communicator, displacement unit, whether it is shared memory */      \
  ROW(synchronize, 3)      /* window, target, whether the lock is exclusive */                     \
  ROW(memory_sync, 0)      /* MPI_Win_sync */                                                      \
  ROW(block, 4)            /* first byte, length, stride, count: for the next access */            \
  ROW(remote_access, 6)    /* window, target, displacement, AccessKind, signature, its size */     \
  ROW(origin_access, 2)    /* window, AccessKind: to a buffer of the call's remote access */       \
  ROW(local_access, 4)     /* window, AccessKind, site, whether it was repeated */
// clang-format on

enum class Entry : std::uint8_t {
  none,  // so a hole in a file ends its log
#define MPIREQ_NAME(name, values) name,
  MPIREQ_ENTRIES(MPIREQ_NAME)
#undef MPIREQ_NAME
};

inline constexpr auto value_counts = std::to_array<std::size_t>({0,
#define MPIREQ_COUNT(name, values) values,
                                                                 MPIREQ_ENTRIES(MPIREQ_COUNT)
#undef MPIREQ_COUNT
});
#undef MPIREQ_ENTRIES

inline constexpr std::size_t most_values = 6;
inline constexpr std::size_t longest_entry = 1 + 10 * most_values;

// Their first value is the difference from the last request that the log named.
constexpr bool names_request(Entry entry) {
  return entry >= Entry::request && entry <= Entry::free;
}

enum class AccessKind : std::uint8_t { read, write, atomic_read, atomic_write };

// MPI_Win_post and MPI_Win_complete are logged as sends on their window, with these tags, and
// MPI_Win_start and MPI_Win_wait as the receives.
inline constexpr int post_tag = 0, complete_tag = 1;

// A value is in LEB128, with its sign moved to the lowest bit.
inline std::uint8_t* encode_value(std::uint8_t* next, std::int64_t value) {
  std::uint64_t bits =
      static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
  for (; bits >= 128; bits >>= 7) *next++ = static_cast<std::uint8_t>(bits | 128);
  *next = static_cast<std::uint8_t>(bits);
  return next + 1;
}

// Reads at most ten bytes.
inline const std::uint8_t* decode_value(const std::uint8_t* next, std::int64_t& value) {
  std::uint64_t bits = *next & 127;
  for (int shift = 7; __builtin_expect(*next++ >= 128, 0) && shift < 64; shift += 7) {
    bits |= static_cast<std::uint64_t>(*next & 127) << shift;
  }
  value = static_cast<std::int64_t>(bits >> 1 ^ -(bits & 1));
  return next;
}

}  // namespace mpireq::format
