// Hides findings by `check:pattern` lines.
#pragma once

#include <vector>

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// Removes the findings that match, and counts each against the first line that does.
void suppress(Run& run, std::vector<Suppression> suppressions);

}  // namespace mpireq::analyse
