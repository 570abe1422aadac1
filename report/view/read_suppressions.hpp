// Reads a file of suppressions.
#pragma once

#include <string>
#include <vector>

#include "report/analyse/run.hpp"

namespace mpireq::view {

// Throws std::runtime_error that names the file, the line and what would be valid.
std::vector<analyse::Suppression> read_suppressions(const std::string& path);

}  // namespace mpireq::view
