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

// "rank 1 is running in converge at solve.c:6", or nothing if no stack tells.
std::string locate_culprit(const HangAnalysis& hang, const Job& job) {
  const Place& first = hang.places.front();
  if (first.motion == "crashed") {
    return fmt::format("{} crashed in {}", name_ranks(first.ranks),
                       name_line(job.sites[*first.current]));
  }
  if (first.role != Role::holds_up || !first.current) return "";
  const bool now = job.running();
  const auto more = std::ranges::count(hang.places, Role::holds_up, &Place::role) - 1;
  return fmt::format("{} {} in {}{}",
                     subject(first.ranks, now ? "is" : "was", now ? "are" : "were"),
                     name_motion(first), name_line(job.sites[*first.current]),
                     more == 0 ? "" : fmt::format(" (the first of {} places)", more + 1));
}

void conclude(HangAnalysis& hang, bool died_by_itself) {
  const Place& first = hang.places.front();
  const RankList waiting = ranks_with(hang, Role::waiting);
  if (first.role <= Role::holds_up) {
    const bool in_cycle = first.role == Role::deadlocked || first.role == Role::likely_deadlocked;
    hang.culprits = in_cycle ? first.ranks : ranks_with(hang, first.role);
  }
  if (first.role == Role::failed_first) return;
  if (!hang.deadlocked.empty()) {
    hang.summary = subject(hang.deadlocked, "is", "are") + " deadlocked";
    if (first.role == Role::left_early) {
      hang.summary += fmt::format("; {} called MPI_Finalize too soon", name_ranks(hang.culprits));
    }
  } else if (first.role == Role::likely_deadlocked) {
    hang.summary =
        subject(hang.likely_deadlocked, "is", "are") + " likely deadlocked; no deadlock is proven";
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
  Proof proof = prove_deadlock(snapshot, Polling::may_end);
  HangAnalysis hang{.summary = std::move(failure.summary),
                    .failed_first = std::move(failure.ranks),
                    .deadlocked = proof.stuck,
                    .near_misses = find_near_misses(snapshot)};
  // Whoever is killed first, a deadlock was the fault.
  std::erase_if(hang.failed_first, [&](std::int64_t rank) {
    return std::ranges::binary_search(hang.deadlocked, rank);
  });
  if (hang.failed_first.empty()) hang.summary.clear();
  const bool is_open = hang.failed_first.empty() && hang.deadlocked.empty() &&
                       (job.ended || !proof.obstacles.empty());
  if (is_open) hang.likely_deadlocked = prove_deadlock(snapshot, Polling::blocks).stuck;
  hang.places = find_places(snapshot, hang);
  if (hang.places.front().role == Role::holds_up) proof.obstacles = hang.places.front().ranks;
  for (const Rank& rank : job.ranks) {
    if (rank.report.incomplete) proof.obstacles = {rank.number()};
  }
  if (is_open) hang.unproven = why_unproven(snapshot, proof);
  conclude(hang, !job.ended && !job.running());
  if (job.ended) add_stalls(snapshot, job);
  if (!hang.deadlocked.empty() || !hang.likely_deadlocked.empty()) add_deadlock(hang, job);
  hang.cause = locate_culprit(hang, job);
  if (!hang.cause.empty()) point_stalls_to(hang.cause, job);
  job.hang = std::move(hang);
}

const RegisteredCheck hang_check("deadlock"_check, explain_hang);

}  // namespace
}  // namespace mpireq::analyse
