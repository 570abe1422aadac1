// Phrases that the summary, the finding and the rows share.
#pragma once

#include <string>
#include <string_view>

#include "report/analyse/hang/hang_analysis.hpp"

namespace mpireq::analyse {

// "rank 0 waits", "ranks 0-1 wait".
inline std::string subject(const RankList& ranks, std::string_view one, std::string_view several) {
  return name_ranks(ranks) + " " + std::string(ranks.size() == 1 ? one : several);
}

// "rank 1", "any of ranks 1-2", "each other".
inline std::string name_awaited(const Place& place) {
  const bool several = place.waits_for.size() > 1;
  if (place.waits_for == place.ranks) return several ? "each other" : "itself";
  return (place.any_of && several ? "any of " : "") + name_ranks(place.waits_for);
}

}  // namespace mpireq::analyse
