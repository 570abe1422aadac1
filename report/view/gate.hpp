// --fail-on: a run passes only if all of it was seen, and it has no finding that grave.
#pragma once

#include "report/analyse/run.hpp"
#include "report/view/options.hpp"

namespace mpireq::view {

// Tells `say` what it did not see, or did not look at.
bool passes_gate(const analyse::Run& run, const Options& options, void (*say)(std::string_view));

}  // namespace mpireq::view
