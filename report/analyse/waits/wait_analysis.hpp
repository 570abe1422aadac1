// Splits the time of each call into waiting and transfer, and follows each wait back to its root.
#pragma once

#include "report/analyse/replay/events.hpp"

namespace mpireq::analyse::waits {

// It fills in the waits and causes of Job::slowness.
replay::Made make_analysis(Job& job, const std::vector<replay::Survey>& surveys);

}  // namespace mpireq::analyse::waits
