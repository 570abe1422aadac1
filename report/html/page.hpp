// The files of page/, joined by the build.
#pragma once

#include <string_view>

namespace mpireq::html {

extern const std::string_view page;
inline constexpr std::string_view data_mark = "{{data}}";

}  // namespace mpireq::html
