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
  std::int64_t rank = 0;
  std::uint64_t calls = 0;
  std::uint64_t time_ns = 0;
  std::uint64_t bytes = 0;

  static void fields(auto& self, auto& field) {
    field("rank", self.rank);
    field("calls", self.calls);
    field("time_ns", self.time_ns);
    field("bytes", self.bytes);
  }
};

// As in format::Site, summed over the selected ranks.
struct Figures {
  std::uint64_t calls = 0;
  std::uint64_t timed_calls = 0;
  std::uint64_t time_ns = 0;
  std::uint64_t min_ns = 0;
  std::uint64_t max_ns = 0;
  std::uint64_t empty_polls = 0;
  std::uint64_t repeats = 0;
  std::uint64_t bytes = 0;
  std::map<std::string, std::uint64_t> sizes;
  std::vector<RankShare> by_rank;  // ascending; only ranks that have the site

  void add(std::int64_t rank, const format::Site& site);
  std::map<std::uint64_t, std::uint64_t> histogram() const;  // `sizes`, in the order of size
  // The ranks with the least and the most time. by_rank must not be empty.
  const RankShare& fastest() const;
  const RankShare& slowest() const;

  static void fields(auto& self, auto& field) {
    field("calls", self.calls);
    field("timed_calls", self.timed_calls);
    field("time_ns", self.time_ns);
    field("min_ns", self.min_ns);
    field("max_ns", self.max_ns);
    field("empty_polls", self.empty_polls);
    field("repeats", self.repeats);
    field("bytes", self.bytes);
    field("sizes", self.sizes);
    field("by_rank", self.by_rank);
  }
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

  void add(const Rank& rank, const format::Site& site);
};

}  // namespace mpireq::analyse
