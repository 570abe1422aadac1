#include "report/analyse/hang/communicator_progress.hpp"

#include <algorithm>

#include "report/format/routines.hpp"

namespace mpireq::analyse {
namespace {

constexpr std::size_t most_collective_calls = 4;

RankList members_of(const format::Communicator& communicator) {
  RankList ranks;
  for (const auto* group : {&communicator.ranks, &communicator.remote}) {
    for (const format::RankRun& run : *group) {
      for (std::int64_t step = 0; run.first >= 0 && step < run.count; ++step) {
        ranks.push_back(run.first + step * run.stride);
      }
    }
  }
  std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  return ranks;
}

}  // namespace

std::span<const CommunicatorProgress::Member> CommunicatorProgress::behind(
    std::uint64_t sequence) const {
  return {by_progress.begin(),
          std::ranges::lower_bound(by_progress, sequence, {}, &Member::collectives)};
}

bool CommunicatorProgress::disagrees(std::uint64_t sequence) const {
  const auto found = collective_calls.find(sequence);
  return found != collective_calls.end() && found->second.size() > 1;
}

CommunicatorTable::CommunicatorTable(const Job& job) {
  for (const Rank& rank : job.ranks) {
    for (const Membership& membership : rank.communicators) {
      const format::Communicator& communicator = *membership.communicator;
      if (communicator.id.empty()) continue;
      CommunicatorProgress& progress = communicators_[communicator.id];
      if (!progress.communicator) progress = {&communicator, members_of(communicator)};
      progress.by_progress.push_back({rank.number(), membership.collectives});
    }
    // The latest calls include those under way.
    for (const History::Call& call : rank.history.collectives) {
      enter(job, call.communicator, call.tag, {&rank, rank.sites[call.site], call.peer});
    }
  }
  for (auto& entry : communicators_) {
    std::ranges::stable_sort(entry.second.by_progress, {},
                             &CommunicatorProgress::Member::collectives);
  }
}

void CommunicatorTable::enter(const Job& job, format::Index communicator, std::uint64_t sequence,
                              CollectiveCall collective_call) {
  const format::Communicator& own = *collective_call.rank->communicators[communicator].communicator;
  if (own.id.empty()) return;
  // The two sides of an intercommunicator name the root differently.
  if (!own.remote.empty()) collective_call.root = format::any;
  auto& known = communicators_[own.id].collective_calls[sequence];
  const auto alike = [&](const CollectiveCall& other) {
    const bool one_root =
        other.root == collective_call.root || std::min(other.root, collective_call.root) < 0;
    const auto base_of = [&](SiteId site) -> std::string_view {
      return format::routine_named(job.sites[site].routine).base;
    };
    return one_root && base_of(other.site) == base_of(collective_call.site);
  };
  if (known.size() < most_collective_calls && std::ranges::none_of(known, alike)) {
    known.push_back(collective_call);
  }
}

const CommunicatorProgress* CommunicatorTable::of(const Rank& rank,
                                                  std::optional<format::Index> communicator) const {
  if (!communicator) return nullptr;
  const auto found = communicators_.find(rank.communicators[*communicator].communicator->id);
  return found == communicators_.end() ? nullptr : &found->second;
}

}  // namespace mpireq::analyse
