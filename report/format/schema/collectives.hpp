// What a rank remembers of its collective calls, from which the viewer finds where ranks disagree.
//
// A member's `position` is twice its rank, plus 1 in one group of an intercommunicator.
#pragma once

#include <bit>

#include "report/format/schema/sites.hpp"

namespace mpireq::state {

constexpr std::uint64_t scramble(std::uint64_t value) {
  value *= 0x9e37'79b9'7f4a'7c15;
  return (value ^ (value >> 32)) * 0xff51'afd7'ed55'8ccd;
}

// A block weighs the product of these. They are odd, so the viewer can divide by them.
constexpr std::uint64_t sender_weight(std::uint64_t position) {
  return scramble(2 * position + 1) | 1;
}
constexpr std::uint64_t receiver_weight(std::uint64_t position) {
  return scramble(2 * position + 2) | 1;
}

template <class T>
std::uint64_t checksum_of(const T& record) {
  static_assert(std::has_unique_object_representations_v<T>);
  std::uint64_t sum = 0;
  std::uint64_t salt = 0;
  for (const auto word : std::bit_cast<std::array<std::uint64_t, sizeof(T) / 8>>(record)) {
    sum += scramble(word + (salt += 0xc4ce'b9fe'1a85'ec53));
  }
  return sum;
}

// What a datatype matches besides its own signature. Bits.
namespace matches {
inline constexpr std::uint8_t same_size = 1;  // it holds MPI_BYTE
inline constexpr std::uint8_t anything = 2;   // it holds MPI_PACKED, or is not known
}  // namespace matches

// What a call sends or receives: one block or, with `blocks`, the total of an array of counts.
struct CollectiveData {
  std::uint64_t count, bytes, signature;
  std::uint32_t datatype, basic_type;  // serial numbers, or 0
  std::int32_t blocks;
  std::uint16_t significant, matches;
  std::array<std::int32_t, 8> counts;  // the first of them, in bytes for a w form; -1 if too large
};

struct CollectiveArguments {
  const Site* site;
  std::uint64_t agreed;  // a hash of all that must be equal on all members
  // Hashes of what is sent, less those of what is received. Over all members they add up to 0.
  std::uint64_t balance, size_balance;
  std::uint64_t excess;  // the same for plain bytes
  std::int32_t root;     // a position, `proc_null` or `absent`
  std::uint8_t pairwise, across;
  std::uint16_t inexact;  // a correct call may have another `agreed`, or a balance
  Text<48> setting;       // the operation, or other arguments that must be equal
  CollectiveData send, receive;
};

// Over a row of calls. They are linear, so the difference between two ranks' sums tells which calls
// differ, and where.
struct CollectiveSums {
  std::uint64_t agreed, agreed_by_sequence, balance, balance_by_sequence, inexact;
};

// For the state's structs and for the report's.
void add_calls(auto& sums, const auto& arguments, std::uint64_t first, std::uint64_t count) {
  const std::uint64_t sequences =
      count * first + (count % 2 == 0 ? count / 2 * (count - 1) : (count - 1) / 2 * count);
  sums.agreed += count * arguments.agreed;
  sums.agreed_by_sequence += sequences * arguments.agreed;
  sums.balance += count * arguments.balance;
  sums.balance_by_sequence += sequences * arguments.balance;
  sums.inexact += arguments.inexact ? count : 0;
}

// Added up over communicators, it tells whether two ranks' sums cover the same calls.
constexpr std::uint64_t coverage_of(std::uint64_t communicator, std::uint64_t calls) {
  return scramble(communicator + calls);
}

struct CollectivePlace {
  std::uint64_t communicator, group;  // its id, and a hash of its members
  std::int32_t members, position;
  std::uint64_t first;  // sequence number
  std::uint64_t is_first_use;
  CollectiveSums before;
};

// Calls that follow each other on one communicator, from one site and with equal arguments.
struct CollectiveRun {
  static constexpr Type type = Type::collective_run;
  // `length` holds their number times this, plus the low bits of the checksum. So a reader can tell
  // the length of this run from that of another which had the same record.
  static constexpr std::uint64_t one_call = 1 << 20;
  CollectivePlace place;
  CollectiveArguments arguments;
  std::uint64_t checksum;  // the sum of those of the two
  Count length;
};

// Of the freed communicators with one group whose runs are no longer kept.
struct CollectiveTotals {
  static constexpr Type type = Type::collective_totals;
  std::uint64_t group;
  std::int32_t members, position;
  std::uint64_t coverage, calls;
  CollectiveSums sums;
};

}  // namespace mpireq::state

namespace mpireq::format {

struct CollectiveData {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::uint64_t, count, count) = 0;
  MPIREQ_RECORDED(std::uint64_t, bytes, bytes) = 0;
  MPIREQ_RECORDED(std::uint64_t, signature, signature) = 0;
  MPIREQ_FIELD(std::string, datatype);
  MPIREQ_FIELD(std::string, basic_type);
  MPIREQ_RECORDED(std::uint64_t, matches, matches) = 0;
  MPIREQ_RECORDED(std::int64_t, blocks, blocks) = 0;
  MPIREQ_FIELD(std::vector<std::int64_t>, counts);
};

struct CollectiveArguments {
  MPIREQ_RECORD;
  MPIREQ_FIELD(Index, site, required, in_sites) = 0;
  MPIREQ_RECORDED(std::uint64_t, agreed, agreed) = 0;
  MPIREQ_RECORDED(std::uint64_t, balance, balance) = 0;
  MPIREQ_RECORDED(std::uint64_t, size_balance, size_balance) = 0;
  MPIREQ_RECORDED(std::int64_t, excess, excess) = 0;
  MPIREQ_FIELD(std::optional<std::int64_t>, root);
  MPIREQ_RECORDED(bool, pairwise, pairwise) = false;
  MPIREQ_RECORDED(bool, across, across) = false;
  MPIREQ_RECORDED(bool, inexact, inexact) = false;
  MPIREQ_RECORDED(std::string, setting, setting);
  MPIREQ_FIELD(std::optional<CollectiveData>, send);
  MPIREQ_FIELD(std::optional<CollectiveData>, receive);
};

struct CollectiveSums {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::uint64_t, agreed, agreed, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, agreed_by_sequence, agreed_by_sequence, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, balance, balance, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, balance_by_sequence, balance_by_sequence, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, inexact, inexact, sum) = 0;
};

struct CollectiveRun {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::uint64_t, first, required) = 0;
  MPIREQ_FIELD(std::uint64_t, count, required) = 0;
  MPIREQ_FIELD(Index, arguments, required, in_collective_arguments) = 0;
};

// A rank's calls on one communicator, window or file.
struct CollectiveLog {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::uint64_t, communicator, communicator, required) = 0;
  MPIREQ_RECORDED(std::uint64_t, group, group) = 0;
  MPIREQ_RECORDED(std::int64_t, members, members) = 0;
  MPIREQ_RECORDED(std::int64_t, position, position) = 0;
  MPIREQ_FIELD(std::vector<CollectiveRun>, earlier);
  MPIREQ_FIELD(CollectiveSums, before);
  MPIREQ_FIELD(std::vector<CollectiveRun>, latest);
};

struct CollectiveTotals {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::uint64_t, group, group, required) = 0;
  MPIREQ_RECORDED(std::int64_t, members, members) = 0;
  MPIREQ_RECORDED(std::int64_t, position, position) = 0;
  MPIREQ_RECORDED(std::uint64_t, coverage, coverage) = 0;
  MPIREQ_RECORDED(std::uint64_t, calls, calls) = 0;
  MPIREQ_FIELD(CollectiveSums, sums);
};

struct Collectives {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::vector<CollectiveArguments>, arguments);
  MPIREQ_FIELD(std::vector<CollectiveLog>, logs);
  MPIREQ_FIELD(std::vector<CollectiveTotals>, freed);
};

}  // namespace mpireq::format
