// The command that shows a run again.
#pragma once

#include <string>

#include "report/analyse/run.hpp"
#include "report/view/options.hpp"

namespace mpireq::view {

// Quoted for a shell, and with no option that it does not need.
std::string command_for(const analyse::Run& run, const Options& options);

}  // namespace mpireq::view
