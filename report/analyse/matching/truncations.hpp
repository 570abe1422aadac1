// Adds the sender's line and size to an mpi-error that tells of a truncated message.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "report/analyse/matching/transfers.hpp"
#include "report/analyse/run.hpp"

namespace mpireq::analyse::matching {

class Truncations {
 public:
  explicit Truncations(Job& job);

  bool affects(const Rank& receiver) const { return receivers_.contains(receiver.number()); }

  // The receive took, or may have taken, a message of these sends.
  void note_pair(const Transfers& send, const Transfers& receive);

  // After the last finding has been added, since it may merge one into another.
  void explain();

 private:
  struct Pair {
    Transfers send, receive;
  };

  bool add_senders(Finding& finding) const;

  Job& job_;
  std::set<std::int64_t> receivers_;
  std::map<SiteId, std::vector<Pair>> too_long_;  // by the receive's site
};

}  // namespace mpireq::analyse::matching
