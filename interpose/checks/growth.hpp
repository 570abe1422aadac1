// growth: says so, once, when requests pile up. The report lists them only if they are still live.
#pragma once

#include <cstdint>

namespace mpireq::checks {

void check_growth(std::uint64_t live);

}  // namespace mpireq::checks
