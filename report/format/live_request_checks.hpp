// The checks that follow from the requests that a rank has live: leak, unfreed and growth.
#pragma once

#include <set>

#include "report/format/schema/rank.hpp"

namespace mpireq::format {

class LiveRequestChecks {
 public:
  void add_request(const state::Request& record, const LiveRequest& request);

  // Where copies of a shared handle value were completed, the tool had to guess which request each
  // was. Any site that it guessed since the list was last empty may be the one that really leaked.
  void add_guess(std::uint64_t handle, Index site) { guessed_[handle].insert(site); }

  // The report must have all else, the rank's own findings too.
  void add_findings(RankReport& report);

 private:
  // The requests of one site that are left in one way: active, or inactive.
  struct Group {
    std::uint64_t count = 0;
    bool cancelled = false;  // any of them
    bool overwritten = false;
    std::optional<Envelope> envelope;
    std::set<std::uint64_t> shared_handles;
  };

  std::vector<Related> candidates(Index site, const Group& group);

  std::map<std::pair<Index, bool>, Group> groups_;
  std::map<std::uint64_t, std::set<Index>> guessed_;
};

}  // namespace mpireq::format
