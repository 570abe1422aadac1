// Sends or receives that are alike.
#pragma once

#include <algorithm>
#include <optional>

#include "report/analyse/matching/signatures.hpp"
#include "report/analyse/rank.hpp"

namespace mpireq::analyse::matching {

struct Transfers {
  const Rank* rank = nullptr;
  std::optional<SiteId> site;
  const format::Signature* signature = nullptr;
  std::optional<format::Index> communicator;
  std::int64_t peer = 0, tag = 0;
  std::uint64_t bytes = 0;  // the least; for a receive, its room
  bool bytes_vary = false;
  std::uint64_t most_bytes = 0;  // if they vary
};

// A receive may be longer than its message. One that is shorter is MPI's to refuse.
inline std::optional<Difference> difference(const Transfers& send, const Transfers& receive) {
  if (!send.signature || !receive.signature) return std::nullopt;
  return first_difference(*send.signature, *receive.signature, std::min(send.bytes, receive.bytes));
}

}  // namespace mpireq::analyse::matching
