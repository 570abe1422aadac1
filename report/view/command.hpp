// The command that shows a run again.
#pragma once

#include <string>
#include <vector>

#include "report/analyse/run.hpp"
#include "report/view/options.hpp"

namespace mpireq::view {

// Where exec would look for a program, in order.
std::vector<std::string> on_path(const std::string& name);

// Quoted for a shell, and with no option that it does not need.
std::string command_for(const analyse::Run& run, const Options& options);

}  // namespace mpireq::view
