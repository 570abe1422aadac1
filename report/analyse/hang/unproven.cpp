// Why a hang is not a proven deadlock, in words.
#include <fmt/core.h>

#include <algorithm>

#include "report/analyse/hang/steps.hpp"

namespace mpireq::analyse {
namespace {

// After "rank 1", for one rank and for several.
using Reason = std::pair<std::string, std::string>;

Reason with_verb(std::string_view one, std::string_view several, std::string_view rest) {
  return {fmt::format("{} {}", one, rest), fmt::format("{} {}", several, rest)};
}

Reason reason_of(const JobSnapshot& snapshot, std::int64_t number, bool is_blocked) {
  const Rank* rank = snapshot.job.find_rank(number);
  if (!rank) return with_verb("has", "have", "no readable file, and may be able to go on");
  const format::RankReport& report = rank->report;
  const std::vector<Wait>& waits = snapshot.waits[number];
  if (report.incomplete || report.live_omitted != 0) {
    return with_verb("is", "are", "only partly recorded, and may be able to go on");
  }
  if (report.end == "aborted" || !report.end_cause.empty()) {
    return with_verb("has", "have", "ended without MPI_Finalize");
  }
  if (std::ranges::none_of(waits, &Wait::is_noticeable)) {
    if (!waits.empty()) return with_verb("is", "are", "still making MPI calls");
    return with_verb("is", "are", "outside MPI, and may yet make the call that others wait for");
  }
  if (is_blocked) {
    return with_verb("is", "are",
                     fmt::format("in {}, which may still complete with no call by another rank",
                                 snapshot.job.site_of(*rank, *waits.front().thread->site).routine));
  }
  if (has_other_callers(*rank, waits)) {
    return with_verb("has", "have",
                     rank->stacks.empty()
                         ? "other threads that may call MPI, and no stack shows that they are idle"
                         : "other threads that may call MPI");
  }
  if (std::ranges::any_of(waits, &Wait::is_polling)) {
    return with_verb("polls", "poll", "in a loop, which a program may leave at any time");
  }
  return with_verb("was", "were", "not in one call during the same full second as the others");
}

}  // namespace

std::string why_unproven(const JobSnapshot& snapshot, const Proof& proof) {
  if (proof.obstacles.empty()) return "no rank has waited in MPI for long";
  const auto reason = [&](std::int64_t rank) {
    return reason_of(snapshot, rank, proof.blocked_s[rank] != 0);
  };
  const Reason first = reason(proof.obstacles.front());
  RankList ranks = proof.obstacles;
  std::erase_if(ranks, [&](std::int64_t rank) { return reason(rank) != first; });
  return subject(ranks, first.first, first.second);
}

}  // namespace mpireq::analyse
