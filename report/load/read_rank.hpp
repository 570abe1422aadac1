// Reads one rank's report or state.
#pragma once

#include "report/format/schema/rank.hpp"
#include "report/load/files.hpp"

namespace mpireq::load {

// The result has passed validate(). Throws std::runtime_error with the cause.
format::RankReport read_rank(const RankFile& file);

}  // namespace mpireq::load
