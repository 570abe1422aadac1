// Turns a disagreement into a finding, and ties to it what followed from it.
#pragma once

#include "report/analyse/collectives/disagreement.hpp"

namespace mpireq::analyse::collectives {

struct Mismatch {
  Disagreement what;
  std::uint64_t sequence = 0;  // 0 if not known
  std::uint64_t count = 1;
  std::vector<SiteId> candidates;  // other lines that may have made the minority's call
  bool is_located = true;          // the routine is known
  std::string remark;
};

void add_mismatch(Job& job, const Mismatch& mismatch, std::string_view communicator);

}  // namespace mpireq::analyse::collectives
