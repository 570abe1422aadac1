#include "report/analyse/hang/failure.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/analyse/hang/common_clock.hpp"

namespace mpireq::analyse {
namespace {

using Ranks = std::vector<const Rank*>;

RankList numbers(const Ranks& ranks, const auto& wanted) {
  RankList result;
  for (const Rank* rank : ranks) {
    if (wanted(*rank)) result.push_back(rank->number());
  }
  return result;
}

bool ended_itself(const Rank& rank) {
  return !rank.report.end_cause.empty() && !rank.report.end_forced && rank.report.crash.empty();
}

std::string cause_of(const format::RankReport& report) {
  if (report.end_cause == "MPI_Abort") return "by calling MPI_Abort";
  if (report.end_cause == "mpi-error") return "on an MPI error";
  return report.end_cause == "exit" ? "by exiting without MPI_Finalize" : "by a crash or a signal";
}

Failure failed(const Job& job, const RankList& ranks) {
  return {ranks, fmt::format("{} failed first, {}", name_ranks(ranks),
                             cause_of(job.find_rank(ranks.front())->report))};
}

// A crash has an exact time, and its rank may live on: Python's waits in MPI_Finalize.
Failure find_first_crash(const Job& job, const CommonClock& clock) {
  const auto time_of = [&](const Rank* rank) {
    const format::RankReport& report = rank->report;
    const double since_ns =
        static_cast<double>(report.elapsed_ns) - static_cast<double>(report.crash_ns);
    return clock.last_sign_s(*rank) - (report.crash.empty() ? 0 : since_ns / 1e9);
  };
  Ranks failures;
  for (const Rank& rank : job.ranks) {
    if (!rank.report.crash.empty() || ended_itself(rank)) failures.push_back(&rank);
  }
  if (failures.empty()) return {};
  const Rank* first = std::ranges::min(failures, {}, time_of);
  const format::RankReport& report = first->report;
  if (report.crash.empty()) return {};
  const RankList ranks = numbers(failures, [&](const Rank& rank) {
    return rank.report.crash == report.crash && time_of(&rank) <= time_of(first) + clock.doubt_s();
  });
  return {ranks, fmt::format("{} failed first, with {}", name_ranks(ranks),

                             report.crash)};
}

}  // namespace

Failure find_first_failure(const Job& job) {
  const CommonClock clock(job);
  if (Failure crash = find_first_crash(job, clock); !crash.ranks.empty()) return crash;
  Ranks unfinished;
  Ranks dead;  // whose last sign of life was close to their end
  for (const Rank& rank : job.ranks) {
    if (rank.finalized()) continue;
    unfinished.push_back(&rank);
    if (!rank.running() && !rank.report.from_copy) dead.push_back(&rank);
  }
  if (dead.empty()) return {};
  const auto last_sign = [&](const Rank* rank) { return clock.last_sign_s(*rank); };

  // A launcher takes a while to end the ranks, which may meanwhile exit or abort of themselves.
  constexpr double teardown_s = 10;
  const double doubt = job.ended ? teardown_s : clock.doubt_s();
  const double first = last_sign(std::ranges::min(dead, {}, last_sign));
  const double last = last_sign(std::ranges::max(unfinished, {}, last_sign));
  Ranks early;
  std::ranges::copy_if(dead, std::back_inserter(early),
                       [&](const Rank* rank) { return last_sign(rank) <= first + doubt; });
  if (job.ended && early.size() == dead.size() && last <= first + doubt) return {};

  // A rank that has a cause noted the time of its end; the others' is that of their last heartbeat.
  Ranks with_cause;
  std::ranges::copy_if(early, std::back_inserter(with_cause),
                       [](const Rank* rank) { return ended_itself(*rank); });
  if (!with_cause.empty()) {
    const std::string& cause = std::ranges::min(with_cause, {}, last_sign)->report.end_cause;
    return failed(
        job, numbers(with_cause, [&](const Rank& rank) { return rank.report.end_cause == cause; }));
  }
  // Where a rank stood says nothing of why it died. Only the times can, and only if all are known.
  const bool all_known =
      std::ssize(job.ranks) == job.size && std::ranges::none_of(unfinished, [](const Rank* rank) {
        return rank->report.from_copy && !rank->running();
      });
  const bool before_the_rest = last > first + doubt && 2 * early.size() <= unfinished.size();
  // A rank that has finalized may have crashed since, and the others been killed for that.
  if (!all_known || !(before_the_rest || job.size == 1)) return {};
  return failed(job, numbers(early, [](const Rank&) { return true; }));
}

}  // namespace mpireq::analyse
