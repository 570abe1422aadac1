// The steps of the hang analysis, in their order. Each has a file of its own.
#pragma once

#include "report/analyse/hang/waits.hpp"

namespace mpireq::analyse {

// Judges each need of one call by what the other ranks have posted, and names its helpers.
void set_completion_states(const JobSnapshot& snapshot, const Rank& rank, bool any_of,
                           std::vector<Need>& needs);

// The needs of a request: none if it is inactive or known to be complete.
void add_needs(const format::LiveRequest& request, std::vector<Need>& needs);

inline constexpr double least_blocked_s = 1;

// Whether a thread that is in none of these waits may call MPI.
bool has_other_callers(const Rank& rank, const std::vector<Wait>& waits);

// A polling loop proves nothing. It may be taken for a blocking call, to tell what is likely.
enum class Polling : std::uint8_t { may_end, blocks };

// By world rank: for how long, before one time for all ranks, every thread that may call MPI had
// been in one call, or the rank had been finalized. 0 unless that is least_blocked_s or more.
std::vector<double> common_blocked_time(const JobSnapshot& snapshot, Polling polling);

struct Proof {
  RankList stuck;      // that can never go on
  RankList obstacles;  // that may go on with no help, and so release ranks that wait
  std::vector<double> blocked_s;
};

// By the rules of docs/hangs.md. What is in doubt can go on.
Proof prove_deadlock(const JobSnapshot& snapshot, Polling polling);
std::string why_unproven(const JobSnapshot& snapshot, const Proof& proof);

// Equal for threads that are at the same place. One that moves may be on any line of its function.
// `call` is the site of the MPI call that the thread is in.
using StackKey = std::pair<std::string, symbolize::Stack>;
StackKey key_of(const Job& job, const CurrentStack& current, std::optional<SiteId> call);

// "converge at solve.c:6", for the user's own frame.
std::string name_line(const Site& site);

// What almost answers a wait. Those of one kind between two sites are folded into one.
std::vector<NearMiss> find_near_misses(const JobSnapshot& snapshot);

// Folds the ranks into places, in their order, and joins those by who waits for whom. `hang` must
// have its lists of ranks.
std::vector<Place> find_places(const JobSnapshot& snapshot, const HangAnalysis& hang);

// For a job that was ended: ranks record a stall themselves only once --stall has passed.
void add_stalls(const JobSnapshot& snapshot, Job& job);

void add_deadlock(const HangAnalysis& hang, Job& job);  // proven, or else likely

// Tells in each stall where the ranks are that hold the others up.
void point_stalls_to(const std::string& cause, Job& job);

}  // namespace mpireq::analyse
