// Judges one operation by what the other ranks have posted.
#pragma once

#include <vector>

#include "report/analyse/hang/waits.hpp"

namespace mpireq::analyse {

// Sets the completion state and the helpers of each need of one call.
void set_completion_states(const JobSnapshot& snapshot, const Rank& rank, bool any_of,
                           std::vector<Need>& needs);

// The needs of a request: none if it is inactive or known to be complete.
void add_needs(const format::LiveRequest& request, std::vector<Need>& needs);

}  // namespace mpireq::analyse
