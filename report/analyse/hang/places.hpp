// Folds the ranks into places, and joins those by who waits for whom.
#pragma once

#include "report/analyse/hang/waits.hpp"

namespace mpireq::analyse {

// In their order. `hang` must have its failed_first and deadlocked.
std::vector<Place> find_places(const JobSnapshot& snapshot, const HangAnalysis& hang);

}  // namespace mpireq::analyse
