// If one rank made call A where another made call B, n times, their sums of hashes differ by n
// times the difference of A and B. So A and B can be found among the calls that the ranks describe
// in full. The sums that are weighted by sequence number then give the place of a single such call,
// or the distance between two that were swapped.
#include "report/analyse/collectives/past_calls.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "report/analyse/collectives/modular.hpp"

namespace mpireq::analyse::collectives {
namespace {

constexpr std::size_t most_hashes = 600;
constexpr std::size_t most_candidates = 3;

using MemberGroup = std::vector<const MemberSums*>;

// The number from 1 to `most` that gives the product, or 0.
std::uint64_t quotient(std::uint64_t product, std::uint64_t factor, std::uint64_t most) {
  const int zeros = std::countr_zero(factor);
  if (zeros > 16) return 0;
  const std::uint64_t found = ((product >> zeros) * inverse_of(factor >> zeros)) << zeros >> zeros;
  return found <= most && found * factor == product ? found : 0;
}

std::set<std::uint64_t> hashes_of(const Rank& rank) {
  std::set<std::uint64_t> hashes;
  for (const auto& arguments : rank.report.collectives.arguments) {
    if (hashes.size() < most_hashes) hashes.insert(arguments.agreed);
  }
  return hashes;
}

// The rank's calls that are `wanted`, one for each line. The line that made fewest calls is the
// likeliest to be the exception, and comes first.
std::vector<MemberCall> calls_where(const Job& job, const MemberSums& member, const auto& wanted) {
  std::vector<MemberCall> calls;
  const auto& all = member.rank->report.collectives.arguments;
  for (format::Index index = 0; index < all.size(); ++index) {
    if (!wanted(all[index])) continue;
    const MemberCall call(job, *member.rank, member.position, index);
    if (std::ranges::count(calls, call.site, &MemberCall::site) == 0) calls.push_back(call);
  }
  std::ranges::stable_sort(
      calls, {}, [&](const MemberCall& call) { return job.sites[call.site].figures.calls; });
  return calls;
}

std::vector<SiteId> other_sites(const std::vector<MemberCall>& calls) {
  std::vector<SiteId> sites;
  for (std::size_t index = 1; index < calls.size() && index <= most_candidates; ++index) {
    sites.push_back(calls[index].site);
  }
  return sites;
}

struct Substitution {
  std::uint64_t ours, theirs;  // hashes
  std::uint64_t count, sequence;
};

std::optional<Substitution> find_substitution(const MemberSums& ours, const MemberSums& theirs,
                                              std::uint64_t calls) {
  const std::uint64_t plain = ours.sums.agreed - theirs.sums.agreed;
  const std::uint64_t weighted = ours.sums.agreed_by_sequence - theirs.sums.agreed_by_sequence;
  const std::set<std::uint64_t> their_hashes = hashes_of(*theirs.rank);
  for (const std::uint64_t one : hashes_of(*ours.rank)) {
    for (const std::uint64_t other : their_hashes) {
      if (plain == 0) {
        if (quotient(weighted, other - one, calls) != 0) return Substitution{one, other, 1, 0};
      } else if (const std::uint64_t count = quotient(plain, one - other, calls); count != 0) {
        return Substitution{one, other, count, count == 1 ? quotient(weighted, plain, calls) : 0};
      }
    }
  }
  return std::nullopt;
}

// Whether the rank has kept this call as the start of a run with that number.
bool starts_at(const MemberCall& call, std::uint64_t sequence) {
  const format::Collectives& kept = call.rank->report.collectives;
  return std::ranges::any_of(kept.logs, [&](const format::CollectiveLog& log) {
    return std::ranges::any_of(log.earlier, [&](const format::CollectiveRun& run) {
      return run.first == sequence && &kept.arguments[run.arguments] == call.arguments;
    });
  });
}

std::optional<Mismatch> explain(const Job& job, const Substitution& substitution,
                                const MemberGroup& minority, const MemberGroup& majority) {
  std::vector<MemberCall> calls;
  std::vector<SiteId> candidates;
  for (const MemberGroup* group : {&minority, &majority}) {
    const std::uint64_t hash = group == &minority ? substitution.ours : substitution.theirs;
    for (const MemberSums* member : *group) {
      auto own = calls_where(job, *member, [&](auto& each) { return each.agreed == hash; });
      std::stable_partition(own.begin(), own.end(), [&](const MemberCall& call) {
        return calls.empty() ? starts_at(call, substitution.sequence) : call.site == calls[0].site;
      });
      if (calls.empty()) candidates = other_sites(own);
      if (!own.empty()) calls.push_back(own.front());
    }
  }
  auto found = compare_shared_arguments(calls);
  if (!found) return std::nullopt;
  if (found->parties.front().site != calls.front().site) candidates.clear();
  return Mismatch{std::move(*found), substitution.sequence, substitution.count, candidates};
}

// The fault is certain, but not which call has it.
std::optional<Mismatch> unexplained(const Job& job, const MemberGroup& group, const char* topic,
                                    const auto& is_suspect) {
  const auto suspects = calls_where(job, *group.front(), is_suspect);
  if (suspects.empty()) return std::nullopt;
  Party party{.site = suspects.front().site, .values = "perhaps the call"};
  for (const MemberSums* member : group) add_rank(party.ranks, member->rank->number());
  return Mismatch{.what = {.topic = topic,
                           .parties = {party},
                           .hint = "to see the values, end the job soon after the fault"},
                  .candidates = other_sites(suspects),
                  .is_located = false};
}

// A rank that used new arguments in the unbalanced call is the likely one to be wrong.
std::optional<Mismatch> explain_balance(const Job& job, const MemberGroup& all,
                                        std::uint64_t sequence) {
  const auto has_balance = [](const auto& arguments) { return arguments.balance != 0; };
  auto found = unexplained(job, all, "the counts or datatypes", has_balance);
  if (!found || sequence == 0) return found;
  found->sequence = sequence;
  std::vector<MemberCall> calls;
  for (const MemberSums* member : all) {
    if (!member->log) continue;
    const auto& earlier = member->log->earlier;
    const auto run = std::ranges::find(earlier, sequence, &format::CollectiveRun::first);
    if (run == earlier.end()) continue;
    calls.emplace_back(job, *member->rank, member->position, run->arguments);
  }
  if (auto parties = parties_by_totals(calls, true); !parties.empty()) {
    found->what.parties = std::move(parties);
    found->what.hint = "each rank must expect exactly what the other sends it";
    found->candidates.clear();
    found->is_located = true;
    found->remark = "the other ranks no longer have their values for this call";
  }
  return found;
}

}  // namespace

std::optional<Mismatch> compare_sums(const Job& job, std::span<const MemberSums> sums,
                                     std::int64_t members, std::uint64_t calls) {
  std::map<std::pair<std::uint64_t, std::uint64_t>, MemberGroup> by_sums;
  format::CollectiveSums total;
  for (const MemberSums& member : sums) {
    by_sums[{member.sums.agreed, member.sums.agreed_by_sequence}].push_back(&member);
    format::add_up(total, member.sums);
  }
  std::vector<MemberGroup> groups;
  groups.reserve(by_sums.size());
  for (auto& entry : by_sums) groups.push_back(std::move(entry.second));
  std::ranges::sort(groups, {}, [](const MemberGroup& group) {
    return std::pair(group.size(), -group.front()->rank->number());
  });
  if (groups.size() < 2) {
    if (total.inexact != 0 || std::ssize(sums) != members || total.balance_by_sequence == 0) {
      return std::nullopt;
    }
    return explain_balance(job, groups.front(),
                           quotient(total.balance_by_sequence, total.balance, calls));
  }
  if (const auto found =
          find_substitution(*groups.front().front(), *groups.back().front(), calls)) {
    return explain(job, *found, groups.front(), groups.back());
  }
  if (total.inexact != 0) return std::nullopt;
  return unexplained(job, groups.front(), "the routine or the arguments",
                     [](auto&) { return true; });
}

}  // namespace mpireq::analyse::collectives
