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

// By world rank: for how long, before one time for all ranks, every thread that may call MPI had
// been in one call, or the rank had been finalized. 0 unless that is least_blocked_s or more.
std::vector<double> common_blocked_time(const JobSnapshot& snapshot);

// The ranks that can never go on, by the rules of docs/hangs.md. What is in doubt can go on.
RankList prove_deadlock(const JobSnapshot& snapshot);

// What almost answers a wait. Those of one kind between two sites are folded into one.
std::vector<NearMiss> find_near_misses(const JobSnapshot& snapshot);

// Folds the ranks into places, in their order, and joins those by who waits for whom. `hang` must
// have its failed_first and deadlocked.
std::vector<Place> find_places(const JobSnapshot& snapshot, const HangAnalysis& hang);

// For a job that was ended: ranks record a stall themselves only once --stall has passed.
void add_stalls(const JobSnapshot& snapshot, Job& job);

void add_deadlock(const HangAnalysis& hang, Job& job);

}  // namespace mpireq::analyse
