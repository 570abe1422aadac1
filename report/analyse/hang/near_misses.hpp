// Looks for what almost answers a wait.
#pragma once

#include "report/analyse/hang/waits.hpp"

namespace mpireq::analyse {

// Those of one kind between two sites are folded into one.
std::vector<NearMiss> find_near_misses(const JobSnapshot& snapshot);

}  // namespace mpireq::analyse
