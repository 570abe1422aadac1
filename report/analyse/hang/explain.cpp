#include "report/analyse/hang/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/analyse/hang/deadlock.hpp"
#include "report/analyse/hang/failure.hpp"
#include "report/analyse/hang/findings.hpp"
#include "report/analyse/hang/near_misses.hpp"
#include "report/analyse/hang/places.hpp"
#include "report/analyse/hang/wording.hpp"

namespace mpireq::analyse {
namespace {

RankList ranks_with(const Standing& standing, Role role) {
  std::set<std::int64_t> ranks;
  for (const Place& place : standing.places) {
    if (place.role == role) ranks.insert(place.ranks.begin(), place.ranks.end());
  }
  return {ranks.begin(), ranks.end()};
}

void conclude(Standing& standing, bool died_by_itself) {
  const Place& first = standing.places.front();
  const RankList waiting = ranks_with(standing, Role::waiting);
  if (first.role <= Role::holds_up) {
    standing.culprits =
        first.role == Role::deadlocked ? first.ranks : ranks_with(standing, first.role);
  }
  if (first.role == Role::failed_first) return;
  if (!standing.deadlocked.empty()) {
    standing.summary = subject(standing.deadlocked, "is", "are") + " deadlocked";
    if (first.role == Role::left_early) {
      standing.summary +=
          fmt::format("; {} called MPI_Finalize too soon", name_ranks(standing.culprits));
    }
  } else if (first.role == Role::left_early) {
    standing.summary = subject(standing.culprits, "has", "have") +
                       " called MPI_Finalize while others wait; no deadlock is proven";
  } else if (first.role == Role::holds_up && died_by_itself && !waiting.empty()) {
    standing.summary =
        fmt::format("{} for {} when the job died; which rank failed first is not known",
                    subject(waiting, "was waiting", "were waiting"), name_ranks(standing.culprits));
  } else if (first.role == Role::holds_up) {
    standing.summary =
        fmt::format("{} up {}, and may only be slow", subject(standing.culprits, "holds", "hold"),
                    waiting.empty() ? "the others" : name_ranks(waiting));
  } else if (!waiting.empty()) {
    standing.summary = subject(waiting, "is", "are") + " waiting; no deadlock is proven";
  }
}

}  // namespace

void explain_standing(Job& job) {
  if (std::ranges::all_of(job.ranks, &Rank::finalized)) return;
  const Scene scene(job);
  Failure failure = find_first_failure(job);
  Standing standing{.summary = std::move(failure.summary),
                    .failed_first = std::move(failure.ranks),
                    .deadlocked = prove_deadlock(scene),
                    .near_misses = find_near_misses(scene)};
  // Whoever is killed first, a deadlock was the fault.
  std::erase_if(standing.failed_first, [&](std::int64_t rank) {
    return std::ranges::binary_search(standing.deadlocked, rank);
  });
  if (standing.failed_first.empty()) standing.summary.clear();
  standing.places = find_places(scene, standing);
  conclude(standing, !job.ended && !job.running());
  if (job.ended) add_stalls(scene, job);
  if (!standing.deadlocked.empty()) add_deadlock(standing, job);
  job.standing = std::move(standing);
}

}  // namespace mpireq::analyse
