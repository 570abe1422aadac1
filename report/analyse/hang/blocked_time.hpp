// Which ranks could do nothing of their own accord, all at one time.
#pragma once

#include <vector>

#include "report/analyse/hang/waits.hpp"

namespace mpireq::analyse {

inline constexpr double least_blocked_s = 1;

// By world rank: for how long before that time every thread that may call MPI had stood in one
// call, or the rank had been finalized. 0 unless that is least_blocked_s or more.
std::vector<double> common_blocked_time(const JobSnapshot& snapshot);

}  // namespace mpireq::analyse
