#include "report/analyse/hang/steps.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace mpireq::analyse {
namespace {

// Whom some waits are for. A communicator is spelt out once, however many ranks wait for it.
class Targets {
 public:
  void add(const Wait& wait) {
    for (const Need* need : wait.blocking_needs()) {
      const Helpers& helpers = need->helpers;
      if (helpers.rank >= 0) {
        ranks_.insert(helpers.rank);
      } else if (helpers.progress && helpers.sequence != 0) {
        collectives_[helpers.progress] = std::max(collectives_[helpers.progress], helpers.sequence);
      } else if (helpers.progress && helpers.rank == format::any && need->envelope->tag) {
        wildcards_[helpers.progress].insert(wait.rank->number());
      }
    }
  }

  bool has_wildcard() const { return !wildcards_.empty(); }

  RankList spell_out(const Job& job) const {
    std::set<std::int64_t> all = ranks_;
    for (const auto& [progress, sequence] : collectives_) {
      for (const CommunicatorProgress::Member& member : progress->behind(sequence))
        all.insert(member.rank);
      const bool whole = progress->disagrees(sequence) && progress->behind(sequence).empty();
      for (const std::int64_t rank : progress->ranks) {
        if (whole || !job.find_rank(rank)) all.insert(rank);
      }
    }
    for (const auto& [progress, waiters] : wildcards_) {
      for (const std::int64_t rank : progress->ranks) {
        const bool only_waiter = waiters.size() == 1 && waiters.contains(rank);
        if (!only_waiter || progress->ranks.size() == 1) all.insert(rank);
      }
    }
    return {all.begin(), all.end()};
  }

 private:
  std::set<std::int64_t> ranks_;
  std::map<const CommunicatorProgress*, std::uint64_t> collectives_;
  std::map<const CommunicatorProgress*, std::set<std::int64_t>> wildcards_;
};

bool holds(const RankList& ranks, std::int64_t rank) {
  return std::ranges::binary_search(ranks, rank);
}

void add_requests(Place& place, const Wait& wait) {
  const format::LiveRequest* previous = nullptr;  // a send-receive has two needs
  for (const Need* need : wait.blocking_needs()) {
    if (!need->request || std::exchange(previous, need->request) == need->request) continue;
    const SiteId site = wait.rank->sites[need->site];
    const auto arguments = need->envelope ? Arguments(*wait.rank, *need->envelope) : Arguments();
    auto group = std::ranges::find(place.requests, site, &AwaitedRequests::site);
    if (group == place.requests.end()) group = place.requests.insert(group, {site, 0, arguments});
    group->count += need->request->count;
    format::keep_common(group->arguments, arguments);
  }
}

// Ranks in different collectives wait for the whole communicator, but not for those beside them.
void leave_out_own_ranks(Place& place) {
  if (place.waits_for != place.ranks && std::ranges::includes(place.waits_for, place.ranks)) {
    std::erase_if(place.waits_for, [&](std::int64_t rank) { return holds(place.ranks, rank); });
  }
}

// MPICH 5 returns from MPI_Abort, and the rank runs on until the launcher kills it.
std::optional<SiteId> abort_site(const Job& job, const Rank& rank) {
  if (rank.report.end_cause != "MPI_Abort") return std::nullopt;
  const auto site = std::ranges::find_if(
      rank.sites, [&](SiteId id) { return job.sites[id].routine == "MPI_Abort"; });
  return site == rank.sites.end() ? std::nullopt : std::optional(*site);
}

class PlaceGrouper {
 public:
  PlaceGrouper(const JobSnapshot& snapshot, const HangAnalysis& hang)
      : snapshot_(snapshot), hang_(hang) {
    Targets all;
    for (const auto& waits : snapshot.waits) {
      for (const Wait& wait : waits) {
        if (wait.is_noticeable()) all.add(wait);
      }
    }
    awaited_ = all.spell_out(snapshot.job);
    for (std::int64_t number = 0; number < snapshot.job.size; ++number) add_rank_at(number);
  }

  std::vector<Place> finish() && {
    std::vector<Place> places;
    for (auto& [place, targets] : rows_) {
      place.waits_for = targets.spell_out(snapshot_.job);
      if (place.arguments.direction == "collective") leave_out_own_ranks(place);
      place.any_of |= targets.has_wildcard() && place.requests.size() <= 1;
      places.push_back(std::move(place));
    }
    // Of ranks that wait for each other, the few that stand apart are the likelier to be wrong.
    const auto order = [&](const Place& place) {
      return std::tuple(place.role, !holds(awaited_, place.ranks.front()), place.ranks.size());
    };
    std::ranges::stable_sort(places, {}, order);
    return places;
  }

 private:
  Role role_of(std::int64_t number, const Rank* rank) const {
    if (holds(hang_.failed_first, number)) return Role::failed_first;
    if (holds(hang_.deadlocked, number)) return Role::deadlocked;
    const bool awaited = holds(awaited_, number);
    if (rank && has_left(*rank)) return awaited ? Role::left_early : Role::none;
    if (std::ranges::any_of(snapshot_.waits[number], &Wait::is_noticeable)) return Role::waiting;
    return awaited ? Role::holds_up : Role::none;
  }

  std::pair<Place, Targets>& row_for(const Place& place) {
    const auto [entry, is_new] = index_.try_emplace(
        std::tuple(place.role, place.state, place.site, place.arguments.communicator),
        rows_.size());
    if (is_new) rows_.emplace_back(place, Targets());
    auto& row = rows_[entry->second];
    add_rank(row.first.ranks, place.ranks.front());
    format::keep_common(row.first.arguments, place.arguments);
    row.first.idle_ns = std::min(row.first.idle_ns, place.idle_ns);
    return row;
  }

  void add_rank_at(std::int64_t number) {
    const Rank* rank = snapshot_.job.find_rank(number);
    Place place{.ranks = {number}, .role = role_of(number, rank), .state = "missing"};
    if (const auto site = rank ? abort_site(snapshot_.job, *rank) : std::nullopt) {
      place.state = "in_call";
      place.site = site;
      row_for(place);
      return;
    }
    for (const Wait& wait : snapshot_.waits[number]) {
      const format::Thread& thread = *wait.thread;
      place.state = thread.state;
      place.site = rank->sites[*thread.site];
      place.arguments =
          thread.envelopes.empty() ? Arguments() : Arguments(*rank, thread.envelopes.back());
      place.idle_ns = thread.idle_ns;
      place.any_of = thread.any_of;
      auto& [folded, targets] = row_for(place);
      add_requests(folded, wait);
      if (rank->report.end != "aborted") targets.add(wait);
    }
    if (!snapshot_.waits[number].empty()) return;
    if (rank) place.state = rank->finalized() ? "finalized" : "outside";
    if (rank && !rank->report.threads.empty() && rank->report.threads.front().site) {
      place.site = rank->sites[*rank->report.threads.front().site];
    }
    row_for(place);
  }

  const JobSnapshot& snapshot_;
  const HangAnalysis& hang_;
  RankList awaited_;
  std::vector<std::pair<Place, Targets>> rows_;
  std::map<std::tuple<Role, std::string, std::optional<SiteId>, std::string>, std::size_t> index_;
};

void join(std::vector<Place>& places, std::int64_t size) {
  std::vector<std::vector<std::size_t>> places_of(size);
  for (std::size_t index = 0; index < places.size(); ++index) {
    for (const std::int64_t rank : places[index].ranks) places_of[rank].push_back(index);
  }
  for (Place& place : places) {
    std::set<std::size_t> targets;
    for (const std::int64_t rank : place.waits_for) {
      targets.insert(places_of[rank].begin(), places_of[rank].end());
    }
    place.waits_for_places.assign(targets.begin(), targets.end());
  }
}

}  // namespace

std::vector<Place> find_places(const JobSnapshot& snapshot, const HangAnalysis& hang) {
  std::vector<Place> places = PlaceGrouper(snapshot, hang).finish();
  join(places, snapshot.job.size);
  return places;
}

}  // namespace mpireq::analyse
