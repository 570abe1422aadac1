// Sends or receives that are alike, and that have not been paired yet.
#pragma once

#include <algorithm>
#include <optional>

#include "report/analyse/matching/signatures.hpp"
#include "report/analyse/rank.hpp"

namespace mpireq::analyse::matching {

struct UnmatchedBatch {
  const Rank* rank = nullptr;
  const format::Channel* channel = nullptr;
  format::Batch batch;  // `count` is what is left

  std::optional<SiteId> site() const {
    return batch.site ? std::optional(rank->sites[*batch.site]) : std::nullopt;
  }
  const format::Signature* signature() const {
    const auto& messages = rank->report.messages;
    return messages && batch.signature ? &messages->signatures[*batch.signature] : nullptr;
  }
};

// A receive may be longer than its message. One that is shorter is MPI's to refuse.
inline std::optional<Difference> difference(const UnmatchedBatch& send,
                                            const UnmatchedBatch& receive) {
  const format::Signature* sent = send.signature();
  const format::Signature* received = receive.signature();
  if (!sent || !received) return std::nullopt;
  return first_difference(*sent, *received, std::min(send.batch.bytes, receive.batch.bytes));
}

}  // namespace mpireq::analyse::matching
