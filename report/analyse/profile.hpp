// Call sites and their figures, merged over ranks.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/analyse/rank.hpp"
#include "report/symbolize/location.hpp"

namespace mpireq::analyse {

// One rank's part of some figures.
struct RankShare {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::int64_t, rank) = 0;
  MPIREQ_FIELD(std::uint64_t, calls) = 0;
  MPIREQ_FIELD(std::uint64_t, time_ns) = 0;
  MPIREQ_FIELD(std::uint64_t, bytes) = 0;
  MPIREQ_FIELD(std::uint64_t, work_ns) = 0;
};

// Over the selected ranks.
struct Figures : format::CallFigures {
  MPIREQ_RECORD;
  MPIREQ_FIELDS_OF(format::CallFigures);
  MPIREQ_FIELD(std::vector<RankShare>, by_rank);  // ascending; only ranks that have the site

  void add(std::int64_t rank, const format::Site& site);
  std::map<std::uint64_t, std::uint64_t> histogram() const;  // `sizes`, in the order of size
  // The ranks with the least and the most time. by_rank must not be empty.
  const RankShare& fastest() const;
  const RankShare& slowest() const;
};

// One routine called through one symbolized stack.
struct Site {
  std::string routine;
  std::string kind;
  symbolize::Stack stack;
  bool truncated = false;

  Figures figures;                               // empty if no selected rank has the site
  std::optional<format::SiteRequests> requests;  // sums, but peak_live is the most on one rank
  std::optional<Arguments> arguments;            // what the ranks' latest calls have in common
  // The call at which the work before this one begins, on the rank that has the most of it.
  std::optional<SiteId> follows;
  std::uint64_t most_work_ns = 0;

  void add(const Rank& rank, const format::Site& site);
};

}  // namespace mpireq::analyse
