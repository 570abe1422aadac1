// The steps of the hang analysis, in their order. Each has a file of its own.
#pragma once

#include "report/analyse/hang/waits.hpp"

namespace mpireq::analyse {

}  // namespace mpireq::analyse
