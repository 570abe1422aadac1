// The findings that follow from where the ranks stood.
#pragma once

#include "report/analyse/hang/waits.hpp"

namespace mpireq::analyse {

// For a job that was ended: ranks record a stall themselves only once --stall has passed.
void add_stalls(const JobSnapshot& snapshot, Job& job);

void add_deadlock(const HangAnalysis& hang, Job& job);

}  // namespace mpireq::analyse
