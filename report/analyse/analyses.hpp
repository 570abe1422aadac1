// The analyses that need all the ranks of a job.
#pragma once

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// Runs each on each job, then puts the findings in order.
void analyse(Run& run);

}  // namespace mpireq::analyse
