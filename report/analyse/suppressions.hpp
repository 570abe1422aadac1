// Hides findings by `check:pattern` lines.
#pragma once

#include <string>
#include <vector>

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// Removes the findings that match, and counts each against the first line that does.
void suppress(Run& run, std::vector<Suppression> suppressions);

// A narrow pattern that matches the site. It may hold any byte that the site's names do.
std::string pattern_for(const Site& site);

}  // namespace mpireq::analyse
