// type-mismatch and unmatched: pairs the sends that ranks recorded with their receives.
#pragma once

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

void match_messages(Job& job);

}  // namespace mpireq::analyse
