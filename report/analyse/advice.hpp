// Advice, where the numbers carry it. docs/viewer.md states each rule's thresholds.
#pragma once

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// Fills Job::advice, the most time at stake first.
void advise(Job& job);

}  // namespace mpireq::analyse
