// Checks messages whose order is not known. It reports a fault only if every order has one.
#pragma once

#include <vector>

#include "report/analyse/matching/match_findings.hpp"

namespace mpireq::analyse::matching {

// All on one communicator, to one rank. The sends are certain, and the receives are all that may
// have taken them: a batch of those is doubtful as a whole or not at all. Returns false if a fault
// may have stayed hidden.
bool check_by_totals(const std::vector<UnmatchedBatch>& sends,
                     const std::vector<UnmatchedBatch>& receives, MatchFindings& findings);

}  // namespace mpireq::analyse::matching
