// deadlock, and stall in a job that was ended. It also fills Job::hang.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/analyse/analyses.hpp"
#include "report/analyse/hang/failure.hpp"
#include "report/analyse/hang/hang_analysis.hpp"
#include "report/analyse/hang/steps.hpp"

namespace mpireq::analyse {
namespace {

RankList ranks_with(const HangAnalysis& hang, Role role) {
  std::set<std::int64_t> ranks;
  for (const Place& place : hang.places) {
    if (place.role == role) ranks.insert(place.ranks.begin(), place.ranks.end());
  }
  return {ranks.begin(), ranks.end()};
}

void conclude(HangAnalysis& hang, bool died_by_itself) {
  const Place& first = hang.places.front();
  const RankList waiting = ranks_with(hang, Role::waiting);
  if (first.role <= Role::holds_up) {
    hang.culprits = first.role == Role::deadlocked ? first.ranks : ranks_with(hang, first.role);
  }
  if (first.role == Role::failed_first) return;
  if (!hang.deadlocked.empty()) {
    hang.summary = subject(hang.deadlocked, "is", "are") + " deadlocked";
    if (first.role == Role::left_early) {
      hang.summary += fmt::format("; {} called MPI_Finalize too soon", name_ranks(hang.culprits));
    }
  } else if (first.role == Role::left_early) {
    hang.summary = subject(hang.culprits, "has", "have") +
                   " called MPI_Finalize while others wait; no deadlock is proven";
  } else if (first.role == Role::holds_up && died_by_itself && !waiting.empty()) {
    hang.summary =
        fmt::format("{} for {} when the job died; which rank failed first is not known",
                    subject(waiting, "was waiting", "were waiting"), name_ranks(hang.culprits));
  } else if (first.role == Role::holds_up) {
    hang.summary =
        fmt::format("{} up {}, and may only be slow", subject(hang.culprits, "holds", "hold"),
                    waiting.empty() ? "the others" : name_ranks(waiting));
  } else if (!waiting.empty()) {
    hang.summary = subject(waiting, "is", "are") + " waiting; no deadlock is proven";
  }
}

void explain_hang(Job& job) {
  if (std::ranges::all_of(job.ranks, &Rank::finalized)) return;
  const JobSnapshot snapshot(job);
  Failure failure = find_first_failure(job);
  HangAnalysis hang{.summary = std::move(failure.summary),
                    .failed_first = std::move(failure.ranks),
                    .deadlocked = prove_deadlock(snapshot),
                    .near_misses = find_near_misses(snapshot)};
  // Whoever is killed first, a deadlock was the fault.
  std::erase_if(hang.failed_first, [&](std::int64_t rank) {
    return std::ranges::binary_search(hang.deadlocked, rank);
  });
  if (hang.failed_first.empty()) hang.summary.clear();
  hang.places = find_places(snapshot, hang);
  conclude(hang, !job.ended && !job.running());
  if (job.ended) add_stalls(snapshot, job);
  if (!hang.deadlocked.empty()) add_deadlock(hang, job);
  job.hang = std::move(hang);
}

const RegisteredCheck hang_check("deadlock"_check, explain_hang);

}  // namespace
}  // namespace mpireq::analyse
