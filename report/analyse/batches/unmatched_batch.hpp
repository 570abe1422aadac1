// This folder pairs the messages of reports that have batches in place of an event log.
#pragma once

#include <vector>

#include "report/analyse/matching/match_findings.hpp"

namespace mpireq::analyse::matching {

// What is left of a batch.
struct UnmatchedBatch : Transfers {
  UnmatchedBatch(const Rank& owner, const format::Channel& on, const format::Batch& batch)
      : Transfers{&owner,
                  batch.site ? std::optional(owner.sites[*batch.site]) : std::nullopt,
                  batch.signature && owner.report.messages
                      ? &owner.report.messages->signatures[*batch.signature]
                      : nullptr,
                  on.communicator,
                  on.peer,
                  on.tag,
                  batch.bytes,
                  batch.bytes_vary,
                  batch.most_bytes},
        channel(&on),
        count(batch.count),
        doubtful(batch.doubtful) {}

  const format::Channel* channel;
  std::uint64_t count, doubtful;
};

// Checks messages whose order is not known. It reports a fault only if every order has one.
// All on one communicator, to one rank. The sends are certain, and the receives are all that may
// have taken them: a batch of those is doubtful as a whole or not at all. Returns false if a fault
// may have stayed hidden.
bool check_by_totals(const std::vector<UnmatchedBatch>& sends,
                     const std::vector<UnmatchedBatch>& receives, MatchFindings& findings);

}  // namespace mpireq::analyse::matching
