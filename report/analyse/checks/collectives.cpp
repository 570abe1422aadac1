// collective-mismatch: compares the ranks' logs of each communicator, window and file.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "report/analyse/analyses.hpp"
#include "report/analyse/collectives/line_up.hpp"
#include "report/analyse/words.hpp"

namespace mpireq::analyse {
namespace {

using collectives::MemberLog;
using collectives::Mismatch;

constexpr std::string_view freed_communicator = "a communicator that was freed";

bool ended_well(const Rank& rank) {
  return rank.finalized() && rank.report.crash.empty() && !rank.report.incomplete;
}

// What the ranks' lists of communicators say of one.
struct KnownCommunicator {
  std::string_view name = freed_communicator;
  std::uint64_t fewest_calls = UINT64_MAX;  // of the ranks that ended well, with no call refused
  RankList with_fewest;
};

std::unordered_map<std::string_view, KnownCommunicator> known_communicators(const Job& job) {
  std::set<std::int64_t> refused;
  for (const Finding& finding : job.findings) {
    if (finding.has_mpi_error || finding.check == info("mpi-error"_check).name) {
      refused.insert(finding.ranks.begin(), finding.ranks.end());
    }
  }
  std::unordered_map<std::string_view, KnownCommunicator> all;
  for (const Rank& rank : job.ranks) {
    for (const auto& [communicator, calls] : rank.communicators) {
      KnownCommunicator& known = all[communicator->id];
      known.name = communicator->name;
      if (!ended_well(rank) || refused.contains(rank.number())) continue;
      if (calls < known.fewest_calls) known = {known.name, calls};
      if (calls == known.fewest_calls) add_rank(known.with_fewest, rank.number());
    }
  }
  return all;
}

// A call that some members never made need not hold the others up. If it does, that is a deadlock.
std::optional<Mismatch> find_extra_call(const Job& job, std::span<const MemberLog> logs,
                                        const KnownCommunicator& known) {
  std::vector<collectives::MemberCall> calls;
  for (const auto& [rank, log] : logs) {
    const auto extra = std::ranges::find_if(log->latest, [&](const auto& run) {
      return run.first + run.count - 1 > known.fewest_calls;
    });
    if (extra == log->latest.end() || !ended_well(*rank)) continue;
    calls.emplace_back(job, *rank, log->position, extra->arguments);
  }
  if (calls.empty()) return std::nullopt;
  std::vector<collectives::Claim> claims;
  claims.reserve(calls.size());
  for (const auto& call : calls) claims.push_back({&call, "", call.routine->base});
  return Mismatch{
      .what = {.parties = collectives::parties_of(claims),
               .hint = "every member must make the call; look for a branch that skips it"},
      .remark =
          fmt::format("{}: no such call before MPI_Finalize, after {} there",
                      name_ranks(known.with_fewest), counted(known.fewest_calls, "collective"))};
}

// Adds the logs that a rank still has to its totals for their groups.
std::map<std::uint64_t, format::CollectiveTotals> totals_by_group(const Rank& rank) {
  std::map<std::uint64_t, format::CollectiveTotals> all;
  for (const format::CollectiveLog& log : rank.report.collectives.logs) {
    const MemberLog own{&rank, &log};
    const auto sums = own.sums_until(own.last());
    if (!sums) continue;
    auto& totals =
        all.try_emplace(log.group, format::CollectiveTotals{log.group, log.members, log.position})
            .first->second;
    totals.coverage += state::coverage_of(log.communicator, own.last());
    totals.calls += own.last();
    format::add_up(totals.sums, sums->sums);
  }
  for (const format::CollectiveTotals& freed : rank.report.collectives.freed) {
    const auto [entry, is_new] = all.try_emplace(freed.group, freed);
    if (is_new) continue;
    entry->second.coverage += freed.coverage;
    entry->second.calls += freed.calls;
    format::add_up(entry->second.sums, freed.sums);
  }
  return all;
}

// `groups` are those that have totals, and no finding yet.
void compare_freed(Job& job, const std::set<std::uint64_t>& groups) {
  struct Comparable {
    std::int64_t members = 0;
    std::uint64_t calls = 0;
    std::vector<collectives::MemberSums> sums;
  };
  std::map<std::pair<std::uint64_t, std::uint64_t>, Comparable> by_coverage;
  for (const Rank& rank : job.ranks) {
    if (!rank.finalized()) continue;
    for (const auto& [group, totals] : totals_by_group(rank)) {
      if (!groups.contains(group)) continue;
      Comparable& comparable = by_coverage[{group, totals.coverage}];
      comparable.members = totals.members;
      comparable.calls = totals.calls;
      comparable.sums.push_back({&rank, totals.position, totals.sums});
    }
  }
  for (const auto& [key, each] : by_coverage) {
    if (const auto found = compare_sums(job, each.sums, each.members, each.calls)) {
      add_mismatch(job, *found, freed_communicator);
    }
  }
}

void compare_collectives(Job& job) {
  std::map<std::uint64_t, std::vector<MemberLog>> by_communicator;
  std::set<std::uint64_t> groups;
  for (const Rank& rank : job.ranks) {
    for (const auto& log : rank.report.collectives.logs) {
      by_communicator[log.communicator].push_back({&rank, &log});
    }
    for (const auto& totals : rank.report.collectives.freed) groups.insert(totals.group);
  }
  if (by_communicator.empty()) return;
  auto communicators = known_communicators(job);
  const KnownCommunicator unknown;
  for (const auto& [id, logs] : by_communicator) {
    const auto entry = communicators.find(fmt::format("{:016x}", id));
    const KnownCommunicator& known = entry == communicators.end() ? unknown : entry->second;
    std::vector<Mismatch> found = find_mismatches(job, logs);
    if (found.empty() || found.back().what.severity != format::Severity::error) {
      if (auto extra = find_extra_call(job, logs, known)) found.push_back(std::move(*extra));
    }
    for (const Mismatch& mismatch : found) add_mismatch(job, mismatch, known.name);
    if (!found.empty()) groups.erase(logs[0].log->group);
  }
  if (!groups.empty()) compare_freed(job, groups);
}

const RegisteredCheck collective_check("collective-mismatch"_check, compare_collectives);

}  // namespace
}  // namespace mpireq::analyse
