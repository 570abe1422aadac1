// Where the ranks of an unfinished job stood, and who waited for whom.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/analyse/rank.hpp"
#include "report/analyse/ranks.hpp"

namespace mpireq::analyse {

// A place's part in the trouble, in the order in which places are listed.
enum class Role : std::uint8_t {
  failed_first,
  left_early,  // finalized, or in MPI_Finalize, while others wait for it
  deadlocked,
  likely_deadlocked,  // it would be proven, if a polling loop were a blocking call
  holds_up,           // others wait for it, and it waits for nobody
  waiting,
  none,
};

constexpr std::string_view name(Role role) {
  constexpr std::string_view names[] = {
      "failed_first", "left_early", "deadlocked", "likely_deadlocked",
      "holds_up",     "waiting",    "none"};
  return names[static_cast<std::size_t>(role)];
}

// The requests of one site that a place's wait or test was given, and that may hold it up.
struct AwaitedRequests {
  MPIREQ_RECORD;
  SiteId site = 0;
  MPIREQ_FIELD(std::uint64_t, count) = 0;  // over the place's ranks
  MPIREQ_FIELD(Arguments, arguments);
};

// Ranks that were in the same call, or at the same place outside MPI. A rank with several threads
// is at several places.
struct Place {
  MPIREQ_RECORD;
  MPIREQ_FIELD(RankList, ranks);
  MPIREQ_FIELD(Role, role) = Role::none;
  MPIREQ_FIELD(std::string, state);  // "in_call", "polling", "outside", "finalized" or "missing"
  std::optional<SiteId> site;        // of the call; outside MPI, of the last one
  MPIREQ_FIELD(std::uint64_t, idle_ns) = 0;  // the least among its ranks
  MPIREQ_FIELD(Arguments, arguments);        // the call's own
  std::vector<AwaitedRequests> requests;

  // Of the first of its ranks, for a debugger.
  MPIREQ_FIELD(std::string, host);
  MPIREQ_FIELD(std::int64_t, pid) = 0;
  MPIREQ_FIELD(std::int64_t, thread) = 0;
  std::optional<SiteId> current;      // that thread's stack, if one was taken
  MPIREQ_FIELD(std::string, motion);  // as in CurrentStack
  bool in_own_code = false;           // in a callback of its call, or between its polls

  // The wait-for graph. A place may wait for itself.
  MPIREQ_FIELD(RankList, waits_for);
  MPIREQ_FIELD(std::vector<std::size_t>, waits_for_places);  // in HangAnalysis::places, ascending
  MPIREQ_FIELD(bool, any_of) = false;                        // one of them would do
};

// Something that almost answers a wait, or the reason why nothing will.
struct NearMiss {
  MPIREQ_RECORD;
  // "tag", "communicator", "peer", "collective", "finalized", "partitions" or "generalized"
  MPIREQ_FIELD(std::string, kind);
  MPIREQ_FIELD(std::vector<std::string>, examples);  // sentences, for the first few of its ranks
  MPIREQ_FIELD(RankList, ranks);
  SiteId site = 0;  // that posted what is not answered
  RankList other_ranks;
  std::optional<SiteId> other_site;  // that posted what almost answers it
};

// All is empty for a job whose ranks have finalized. It covers all ranks, whatever --rank says.
struct HangAnalysis {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, summary);  // one sentence, if there is anything to conclude
  MPIREQ_FIELD(std::string, cause);    // where the culprits are, if a stack tells
  MPIREQ_FIELD(RankList, culprits);
  MPIREQ_FIELD(RankList, failed_first);
  MPIREQ_FIELD(RankList, deadlocked);
  MPIREQ_FIELD(RankList, likely_deadlocked);  // if none is proven to be
  MPIREQ_FIELD(std::string, unproven);        // why not, for a job that waits or was ended
  std::vector<Place> places;                  // the likely culprit first
  std::vector<NearMiss> near_misses;
};

// Phrases that the summary, the finding and the rows share.
// "rank 0 waits", "ranks 0-1 wait".
inline std::string subject(const RankList& ranks, std::string_view one, std::string_view several) {
  return name_ranks(ranks) + " " + std::string(ranks.size() == 1 ? one : several);
}

// "running", as in "running in solve at a.c:6".
inline std::string_view name_motion(const Place& place) {
  if (place.motion == "parked") return "waiting for OpenMP";
  return place.motion == "moving" ? "running" : std::string_view(place.motion);
}

// "rank 0 is process 4242 on node1", with the thread unless it is the main one.
inline std::string name_process(const Place& place) {
  const bool other_thread = place.thread != 0 && place.thread != place.pid;
  return fmt::format("rank {} is process {} on {}{}", place.ranks.front(), place.pid, place.host,
                     other_thread ? fmt::format(", thread {}", place.thread) : "");
}

// "rank 1", "any of ranks 1-2", "each other".
inline std::string name_awaited(const Place& place) {
  const bool several = place.waits_for.size() > 1;
  if (place.waits_for == place.ranks) return several ? "each other" : "itself";
  return (place.any_of && several ? "any of " : "") + name_ranks(place.waits_for);
}

}  // namespace mpireq::analyse
