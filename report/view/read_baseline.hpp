// Reads the findings of an earlier --format json.
#pragma once

#include <string>

#include "report/analyse/fingerprints.hpp"

namespace mpireq::view {

// Throws std::runtime_error that names the file and the cause.
analyse::FindingSet read_baseline(const std::string& path);

}  // namespace mpireq::view
