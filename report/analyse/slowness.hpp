// Why a job is slow. Seconds are summed over the selected ranks, and lists have the largest first.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/analyse/rank.hpp"
#include "report/analyse/ranks.hpp"
#include "report/symbolize/location.hpp"

namespace mpireq::analyse {

// Each from 0 to 1, as the POP model defines them. The first is the product of the others.
struct Efficiency {
  MPIREQ_RECORD;
  MPIREQ_FIELD(double, parallel) = 1;
  MPIREQ_FIELD(double, load_balance) = 1;
  MPIREQ_FIELD(double, communication) = 1;
};

struct Region {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, name);
  MPIREQ_FIELD(std::uint64_t, calls) = 0;  // how often it was entered
  MPIREQ_FIELD(double, seconds) = 0;
  MPIREQ_FIELD(double, mpi_seconds) = 0;
  MPIREQ_FIELD(RankList, ranks);
  MPIREQ_FIELD(Efficiency, efficiency);
};

// The time outside MPI that ends at one blocking call.
struct Stretch {
  MPIREQ_RECORD;
  std::optional<SiteId> from;  // the blocking call that most of it follows; none for the start
  SiteId to = 0;
  MPIREQ_FIELD(double, seconds) = 0;
  MPIREQ_FIELD(std::int64_t, slowest_rank) = 0;
  MPIREQ_FIELD(double, slowest_seconds) = 0;
};

// Work that others waited for.
struct Cause {
  MPIREQ_RECORD;
  MPIREQ_FIELD(RankList, ranks);
  MPIREQ_FIELD(double, seconds) = 0;  // of that waiting
  MPIREQ_FIELD(bool,
               in_call) = false;  // the ranks were busy in the MPI call `to`, and not before it
  std::optional<SiteId> from;     // none for the start of the run
  SiteId to = 0;
  symbolize::Stack hot_stack;  // empty if no sample shows where
};

struct Waiting {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, cause);  // "late-sender", "late-receiver", "collective" or "transfer"
  MPIREQ_FIELD(double, seconds) = 0;
  MPIREQ_FIELD(RankList, ranks);
  SiteId site = 0;    // the call that waited
  SiteId posted = 0;  // the call that posted the operation that held it up, which may be the same
  std::vector<Cause> caused_by;
};

struct Slowness {
  Efficiency efficiency;
  std::vector<Region> regions;
  std::vector<Stretch> stretches;
  // With --trace.
  bool is_traced = false;
  double traced_seconds = 0;
  std::vector<Waiting> waits;
  std::vector<Cause> causes;  // of all waits together
};

}  // namespace mpireq::analyse
