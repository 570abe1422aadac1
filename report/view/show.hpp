// Writes a run where, and as, the options say.
#pragma once

#include "report/analyse/run.hpp"
#include "report/view/options.hpp"

namespace mpireq::view {

// Throws std::runtime_error if the output cannot be written.
void show(const analyse::Run& run, const Options& options);

}  // namespace mpireq::view
