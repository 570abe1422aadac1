// Judges one operation by what the other ranks have posted.
#pragma once

#include <vector>

#include "report/analyse/hang/waits.hpp"

namespace mpireq::analyse {

// Sets the prospect and the helpers of each need of one call.
void judge(const Scene& scene, const Rank& rank, bool any_of, std::vector<Need>& needs);

// The needs of a request: none if it is inactive or known to be complete.
void add_needs(const format::LiveRequest& request, std::vector<Need>& needs);

}  // namespace mpireq::analyse
