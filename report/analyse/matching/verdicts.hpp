// Puts what the pairing of messages has proved into findings.
#pragma once

#include <set>
#include <utility>
#include <vector>

#include "report/analyse/matching/lot.hpp"
#include "report/analyse/matching/truncations.hpp"
#include "report/analyse/run.hpp"

namespace mpireq::analyse::matching {

// `rivals` are the lots that may be the guilty ones instead, where the order is not known.
class Verdicts {
 public:
  using Rivals = std::vector<const Lot*>;

  explicit Verdicts(Job& job) : truncations(job), job_(job) {}

  Truncations truncations;

  // Nothing if their types agree.
  void paired(const Lot& send, const Lot& receive, std::uint64_t count, const Rivals& rivals = {});
  // `unless` is a receive of another type that may have taken it, or may have been cancelled.
  void never_received(const Lot& send, std::uint64_t count, const Rivals& rivals,
                      const Lot* unless);

  // Whether a mismatch has been laid to this send's site beyond doubt.
  bool convicted(const Lot& send) const;

 private:
  Job& job_;
  std::set<std::optional<SiteId>> convicted_;
};

}  // namespace mpireq::analyse::matching
