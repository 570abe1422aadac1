// Shows a run where, and as, the options say.
#pragma once

#include "report/view/options.hpp"

namespace mpireq::view {

// False if --fail-on fails it. Throws std::runtime_error if it cannot be read or written.
bool view(const Options& options);

}  // namespace mpireq::view
