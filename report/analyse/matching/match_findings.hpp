// Puts what the pairing of messages has proved into findings.
#pragma once

#include <set>
#include <utility>
#include <vector>

#include "report/analyse/matching/truncations.hpp"
#include "report/analyse/matching/unmatched_batch.hpp"
#include "report/analyse/run.hpp"

namespace mpireq::analyse::matching {

// `candidates` are the batches that may be the faulty ones instead, where the order is not known.
class MatchFindings {
 public:
  using Candidates = std::vector<const UnmatchedBatch*>;

  explicit MatchFindings(Job& job) : truncations(job), job_(job) {}

  Truncations truncations;

  // Nothing if their types agree.
  void paired(const UnmatchedBatch& send, const UnmatchedBatch& receive, std::uint64_t count,
              const Candidates& candidates = {});
  // `unless` is a receive of another type that may have taken it, or may have been cancelled.
  void never_received(const UnmatchedBatch& send, std::uint64_t count, const Candidates& candidates,
                      const UnmatchedBatch* unless);

  // Whether a mismatch was traced to this send's site beyond doubt.
  bool has_mismatch(const UnmatchedBatch& send) const;

 private:
  Job& job_;
  std::set<std::optional<SiteId>> mismatched_sites_;
};

// Checks messages whose order is not known. It reports a fault only if every order has one.
// All on one communicator, to one rank. The sends are certain, and the receives are all that may
// have taken them: a batch of those is doubtful as a whole or not at all. Returns false if a fault
// may have stayed hidden.
bool check_by_totals(const std::vector<UnmatchedBatch>& sends,
                     const std::vector<UnmatchedBatch>& receives, MatchFindings& findings);

}  // namespace mpireq::analyse::matching
