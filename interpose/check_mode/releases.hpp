// Hears of the memory that the program releases, by redirecting what its files import.
#pragma once

#include "interpose/check_mode/layer.hpp"

namespace mpireq::check_mode {

// Now and then, looks for files that were loaded since the last look. Needs `call.stats`.
void hook_releases(const Call& call);

}  // namespace mpireq::check_mode
