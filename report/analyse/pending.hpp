// The requests of ranks that died or are still running.
#pragma once

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// Fills Job::pending: active requests first, then the largest counts.
void list_pending(Job& job);

}  // namespace mpireq::analyse
