// Explains a job whose ranks have not all finalized.
#pragma once

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// Fills Job::hang, and adds the findings `deadlock` and, if the job was ended, `stall`.
void explain_hang(Job& job);

}  // namespace mpireq::analyse
