// The tool's lines on the job's standard error. MPIREQ_QUIET silences them all.
#pragma once

#include <string_view>

namespace mpireq::runtime {

// Writes "mpireq: " and the parts in one piece, and needs no memory for it. Control characters
// become '?'.
void say(std::string_view text, std::string_view cause = "", std::string_view rest = "") noexcept;

// For what every rank would say alike: only the first of the job's ranks on a host says `text`.
// Once that rank has exited, the next may say it again.
void say_once_per_host(std::string_view topic, std::string_view text);

}  // namespace mpireq::runtime
