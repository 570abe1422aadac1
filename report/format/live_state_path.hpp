// Where a rank keeps its live state on its own host.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mpireq::format {

// One for each user.
std::string live_state_folder();

// Within that folder, whatever `job` holds.
std::string live_state_path(std::string_view job, std::int64_t rank, std::uint64_t start_unix_ns);

}  // namespace mpireq::format
