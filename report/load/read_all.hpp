// Reads many ranks on several threads, with only a few in memory at once.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report/format/schema/rank.hpp"
#include "report/load/files.hpp"

namespace mpireq::load {

struct Loaded {
  std::optional<format::RankReport> report;
  std::string cause;  // why there is no report
};

// Calls `consume` for one file at a time, in order, so that the outcome never depends on timing.
void read_all(const std::vector<RankFile>& files,
              const std::function<void(const RankFile&, Loaded&)>& consume);

// One rank's report or state, validated. Throws std::runtime_error with the cause.
format::RankReport read_rank(const RankFile& file);

}  // namespace mpireq::load
