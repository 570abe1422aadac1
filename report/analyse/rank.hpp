// What the merged model keeps of one rank.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "report/analyse/hang/history.hpp"
#include "report/analyse/peers.hpp"
#include "report/format/schema/rank.hpp"

namespace mpireq::analyse {

// A position in Job::sites.
using SiteId = std::uint32_t;

struct Membership {
  // One copy for all members. Its `site` and `collectives` are unset: they differ by rank.
  std::shared_ptr<const format::Communicator> communicator;
  std::uint64_t collectives = 0;
};

// Where a thread still is.
struct CurrentStack {
  std::int64_t thread = 0;
  SiteId site = 0;     // one with no routine
  std::string motion;  // "moving", "blocked", "parked" or "crashed"
};

// What is added to the times of a rank's event log, to make them agree with the other ranks'.
struct ClockCorrection {
  double offset_ns = 0, slope = 0;

  double at(double ns) const { return offset_ns + slope * ns; }
};

struct Rank {
  // Less its modules, frames, sites, stacks, findings, notes and communicators, which the job
  // holds. Its site indexes go through `sites` below, and its communicator indexes through
  // `communicators`.
  format::RankReport report;
  Peers peers;  // in place of the report's
  std::vector<SiteId> sites;
  std::vector<Membership> communicators;
  std::vector<CurrentStack> stacks;  // the main thread first
  History history;
  ClockCorrection clock_correction;
  // By --rank. The others count only for the analyses that must see every rank.
  bool selected = true;
  bool checked_at_end = false;  // for leaks: it finalized, or exited of its own accord

  std::int64_t number() const { return report.rank; }
  bool finalized() const { return report.end == "finalized"; }
  bool running() const { return report.end == "running"; }
};

// What some operations have in common. Where they differ, a member is empty.
struct Arguments {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, direction);
  MPIREQ_FIELD(std::optional<std::int64_t>,
               peer);  // a world rank, or format::any, proc_null or outside
  // From the rank to its peer, around the ring of all ranks: 1 for "to rank+1".
  MPIREQ_FIELD(std::optional<std::int64_t>, peer_offset);
  MPIREQ_FIELD(std::optional<std::int64_t>, tag);  // or format::any
  MPIREQ_FIELD(std::optional<std::uint64_t>, bytes);
  MPIREQ_FIELD(std::string, datatype);
  MPIREQ_FIELD(std::string, communicator);

  Arguments() = default;
  Arguments(const Rank& rank, const format::Envelope& envelope);
};

// "to rank+1, tag 7, 4 B each, MPI_COMM_WORLD", for `count` operations.
std::string describe(const Arguments& arguments, std::uint64_t count);

}  // namespace mpireq::analyse
