// Checks a report once, so that all later code may trust its indexes and ranks.
#pragma once

#include <cstdint>
#include <string_view>

#include "report/format/schema/rank.hpp"

namespace mpireq::load {

inline constexpr std::int64_t max_ranks = std::int64_t{1} << 22;

// Whether this may name a run or a job. Such a name is safe in a path and in a shell.
bool is_identifier(std::string_view name);

// Throws std::runtime_error that names the first bad value.
void validate(const format::RankReport& report);

}  // namespace mpireq::load
