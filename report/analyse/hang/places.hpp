// Folds the ranks into places, and joins those by who waits for whom.
#pragma once

#include "report/analyse/hang/waits.hpp"

namespace mpireq::analyse {

// In their order. `standing` must have its failed_first and deadlocked.
std::vector<Place> find_places(const Scene& scene, const Standing& standing);

}  // namespace mpireq::analyse
