// Judges messages whose order is not known. It accuses only if no order at all is free of fault.
#pragma once

#include <vector>

#include "report/analyse/matching/match_findings.hpp"

namespace mpireq::analyse::matching {

// All on one communicator, to one rank. The sends are certain, and the receives are all that may
// have taken them: a batch of those is doubtful as a whole or not at all. Returns false if a fault
// may have stayed hidden.
bool judge_by_totals(const std::vector<UnmatchedBatch>& sends,
                     const std::vector<UnmatchedBatch>& receives, MatchFindings& findings);

}  // namespace mpireq::analyse::matching
