#include "report/analyse/hang/failure.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/analyse/hang/moments.hpp"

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

bool has_cause(const Rank& rank) { return !rank.report.end_cause.empty(); }

bool is_outside(const Rank& rank) {
  return std::ranges::all_of(
      rank.report.threads, [](const format::Thread& thread) { return thread.state == "outside"; });
}

std::string deed_of(const format::RankReport& report) {
  if (report.end_cause == "MPI_Abort") return "by calling MPI_Abort";
  if (report.end_cause == "mpi-error") return "on an MPI error";
  return report.end_cause == "exit" ? "by exiting without MPI_Finalize" : "by a crash or a signal";
}

Failure failed(const Job& job, const RankList& ranks) {
  return {ranks, fmt::format("{} failed first, {}", name_ranks(ranks),
                             deed_of(job.find_rank(ranks.front())->report))};
}

}  // namespace

Failure find_first_failure(const Job& job) {
  const Moments moments(job);
  Ranks unfinished;
  Ranks dead;
  for (const Rank& rank : job.ranks) {
    if (rank.finalized()) continue;
    unfinished.push_back(&rank);
    if (!rank.running()) dead.push_back(&rank);
  }
  if (dead.empty()) return {};
  const auto last_sign = [&](const Rank* rank) { return moments.last_sign_s(*rank); };

  // A launcher takes a while to end the ranks, which may meanwhile exit or abort of themselves.
  constexpr double teardown_s = 10;
  const double doubt = job.ended ? teardown_s : moments.doubt_s();
  const double first = last_sign(std::ranges::min(dead, {}, last_sign));
  const double last = last_sign(std::ranges::max(unfinished, {}, last_sign));
  Ranks early;
  std::ranges::copy_if(dead, std::back_inserter(early),
                       [&](const Rank* rank) { return last_sign(rank) <= first + doubt; });
  if (job.ended && early.size() == unfinished.size()) return {};

  // A rank that has a cause noted the time of its end; the others' is that of their last heartbeat.
  Ranks confessed;
  std::ranges::copy_if(early, std::back_inserter(confessed),
                       [](const Rank* rank) { return has_cause(*rank); });
  if (!confessed.empty()) {
    const std::string& cause = std::ranges::min(confessed, {}, last_sign)->report.end_cause;
    return failed(
        job, numbers(confessed, [&](const Rank& rank) { return rank.report.end_cause == cause; }));
  }
  if (last > first + doubt && 2 * early.size() <= unfinished.size()) {
    return failed(job, numbers(early, [](const Rank&) { return true; }));
  }
  if (job.ended || dead.size() < unfinished.size()) return {};
  const bool all_read = std::ssize(job.ranks) == job.size;
  if (dead.size() == 1 && all_read) return failed(job, {dead.front()->number()});
  const RankList outside = numbers(early, is_outside);
  if (outside.empty() || 2 * outside.size() > unfinished.size()) return {};
  return {outside, fmt::format("{} died outside MPI while the others were in it: most likely the "
                               "first to fail, unless the whole job was killed",
                               name_ranks(outside))};
}

}  // namespace mpireq::analyse
