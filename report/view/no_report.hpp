// Says why no rank reported, as far as the command shows it, and the way out.
#pragma once

#include <string>
#include <vector>

namespace mpireq::view {

// The lines of the message.
std::vector<std::string> why_no_report(const std::vector<std::string>& command,
                                       const std::string& folder, bool failed);

}  // namespace mpireq::view
