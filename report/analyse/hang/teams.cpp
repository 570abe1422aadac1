#include "report/analyse/hang/teams.hpp"

#include <algorithm>

namespace mpireq::analyse {
namespace {

constexpr std::size_t most_entrances = 4;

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

std::string_view plain_routine(std::string_view routine) {
  if (routine.ends_with("_c")) routine.remove_suffix(2);
  return routine;
}

std::span<const Team::Member> Team::behind(std::uint64_t sequence) const {
  return {by_progress.begin(),
          std::ranges::lower_bound(by_progress, sequence, {}, &Member::collectives)};
}

bool Team::disagrees(std::uint64_t sequence) const {
  const auto found = entrances.find(sequence);
  return found != entrances.end() && found->second.size() > 1;
}

Teams::Teams(const Job& job) {
  for (const Rank& rank : job.ranks) {
    for (const Membership& membership : rank.communicators) {
      const format::Communicator& communicator = *membership.communicator;
      if (communicator.id.empty()) continue;
      Team& team = teams_[communicator.id];
      if (!team.communicator) team = {&communicator, members_of(communicator)};
      team.by_progress.push_back({rank.number(), membership.collectives});
    }
    // The latest calls include those under way.
    for (const History::Call& call : rank.history.collectives) {
      enter(job, call.communicator, call.tag, {&rank, rank.sites[call.site], call.peer});
    }
  }
  for (auto& entry : teams_) {
    std::ranges::stable_sort(entry.second.by_progress, {}, &Team::Member::collectives);
  }
}

void Teams::enter(const Job& job, format::Index communicator, std::uint64_t sequence,
                  Entrance entrance) {
  const format::Communicator& own = *entrance.rank->communicators[communicator].communicator;
  if (own.id.empty()) return;
  // The two sides of an intercommunicator name the root differently.
  if (!own.remote.empty()) entrance.root = format::any;
  auto& known = teams_[own.id].entrances[sequence];
  const auto alike = [&](const Entrance& other) {
    const bool one_root = other.root == entrance.root || std::min(other.root, entrance.root) < 0;
    return one_root && plain_routine(job.sites[other.site].routine) ==
                           plain_routine(job.sites[entrance.site].routine);
  };
  if (known.size() < most_entrances && std::ranges::none_of(known, alike)) {
    known.push_back(entrance);
  }
}

const Team* Teams::of(const Rank& rank, std::optional<format::Index> communicator) const {
  if (!communicator) return nullptr;
  const auto found = teams_.find(rank.communicators[*communicator].communicator->id);
  return found == teams_.end() ? nullptr : &found->second;
}

}  // namespace mpireq::analyse
