// Judges messages whose order is not known. It accuses only if no order at all is free of fault.
#pragma once

#include <vector>

#include "report/analyse/matching/verdicts.hpp"

namespace mpireq::analyse::matching {

// All on one communicator, to one rank. The sends are certain, and the receives are all that may
// have taken them: a lot of those is doubtful as a whole or not at all. Returns false if a fault
// may have stayed hidden.
bool judge_by_totals(const std::vector<Lot>& sends, const std::vector<Lot>& receives,
                     Verdicts& verdicts);

}  // namespace mpireq::analyse::matching
