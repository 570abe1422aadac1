// Makes the comparison of two runs.
#pragma once

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// Its stacks are those of `after`, except for what only `before` has.
Comparison compare(const Run& before, const Run& after);

}  // namespace mpireq::analyse
