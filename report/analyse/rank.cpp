#include "report/analyse/rank.hpp"

#include <fmt/format.h>

#include "report/analyse/words.hpp"

namespace mpireq::analyse {
namespace {

std::string name_peer(const Arguments& arguments) {
  if (!arguments.peer) {
    if (!arguments.peer_offset) return "";
    const std::int64_t offset = *arguments.peer_offset;
    if (offset >= 0) return offset == 0 ? "itself" : fmt::format("rank+{}", offset);
    // "rank-1" would read as rank 1.
    return offset == -1 ? "the previous rank" : fmt::format("own rank minus {}", -offset);
  }
  if (arguments.peer == format::any) return "any rank";
  if (arguments.peer == format::proc_null) return "MPI_PROC_NULL";
  if (arguments.peer == format::outside) return "a rank outside the job";
  return fmt::format("rank {}", *arguments.peer);
}

}  // namespace

Arguments::Arguments(const Rank& rank, const format::Envelope& envelope)
    : direction(envelope.direction),
      peer(envelope.world_peer),
      tag(envelope.tag),
      bytes(envelope.bytes),
      datatype(envelope.datatype) {
  if (envelope.communicator) {
    communicator = rank.communicators[*envelope.communicator].communicator->name;
  }
  if (peer && *peer >= 0) {
    const std::int64_t size = rank.report.size;
    const std::int64_t ahead = (*peer - rank.number() + size) % size;
    peer_offset = ahead > size / 2 ? ahead - size : ahead;
  }
}

std::string describe(const Arguments& arguments, std::uint64_t count) {
  std::vector<std::string> parts;
  if (const std::string peer = name_peer(arguments); !peer.empty()) {
    std::string_view word = "with";
    if (arguments.direction == "send") word = "to";
    if (arguments.direction == "receive") word = "from";
    if (arguments.direction == "collective") word = "root";
    parts.push_back(fmt::format("{} {}", word, peer));
  }
  if (arguments.tag) {
    parts.push_back(arguments.tag == format::any ? "any tag"
                                                 : fmt::format("tag {}", *arguments.tag));
  }
  if (arguments.bytes) parts.push_back(byte_size(*arguments.bytes) + (count > 1 ? " each" : ""));
  if (!arguments.communicator.empty()) parts.push_back(arguments.communicator);
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace mpireq::analyse
