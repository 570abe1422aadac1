// Writes a rank's report as JSON.
#pragma once

#include <fcntl.h>

#include <string>
#include <string_view>

#include "report/format/schema/rank.hpp"

namespace mpireq::format {

// Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const RankReport& report);

// Creates `path` whole or not at all. Never follows a link there and never overwrites.
// A relative path starts from the open `folder`. Throws std::system_error.
void create_atomically(const std::string& path, std::string_view content, int folder = AT_FDCWD);

}  // namespace mpireq::format
