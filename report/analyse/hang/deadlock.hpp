// The proof of a deadlock. docs/hangs.md gives its rules.
#pragma once

#include "report/analyse/hang/waits.hpp"

namespace mpireq::analyse {

// The ranks that can never go on. Whatever is in doubt is taken to be able to.
RankList prove_deadlock(const JobSnapshot& snapshot);

}  // namespace mpireq::analyse
