// Puts what the pairing of messages has proved into findings.
#pragma once

#include <set>
#include <utility>
#include <vector>

#include "report/analyse/matching/transfers.hpp"
#include "report/analyse/matching/truncations.hpp"
#include "report/analyse/run.hpp"

namespace mpireq::analyse::matching {

// `candidates` are those that may be the faulty ones instead, where the order is not known.
class MatchFindings {
 public:
  using Candidates = std::vector<const Transfers*>;

  explicit MatchFindings(Job& job) : truncations(job), job_(job) {}

  Truncations truncations;

  // Nothing if their types agree.
  void paired(const Transfers& send, const Transfers& receive, std::uint64_t count,
              const Candidates& candidates = {});
  // `unless` is a receive of another type that may have taken it, or may have been cancelled.
  void never_received(const Transfers& send, std::uint64_t count, const Candidates& candidates,
                      const Transfers* unless);

  // Whether a mismatch was traced to this send's site beyond doubt.
  bool has_mismatch(const Transfers& send) const;

 private:
  Job& job_;
  std::set<std::optional<SiteId>> mismatched_sites_;
};

}  // namespace mpireq::analyse::matching
