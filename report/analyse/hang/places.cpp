#include "report/analyse/hang/steps.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "report/symbolize/frames.hpp"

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

std::optional<SiteId> crash_site(const Job& job, const Rank& rank) {
  if (rank.report.crash.empty()) return std::nullopt;
  const auto found = std::ranges::find_if(job.findings, [&](const Finding& finding) {
    return finding.check == info("crash"_check).name && holds(finding.ranks, rank.number());
  });
  return found == job.findings.end() ? std::nullopt : std::optional(found->site);
}

std::optional<SiteId> last_call(const Rank& rank, const format::Thread& thread) {
  return thread.site ? std::optional(rank.sites[*thread.site]) : std::nullopt;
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
      return std::tuple(place.role, !holds(awaited_, place.ranks.front()), place.ranks.size(),
                        place.state == "outside" && place.motion != "moving");
    };
    std::ranges::stable_sort(places, {}, order);
    return places;
  }

 private:
  Role role_of(std::int64_t number, const Rank* rank) const {
    if (holds(hang_.failed_first, number)) return Role::failed_first;
    if (holds(hang_.deadlocked, number)) return Role::deadlocked;
    if (holds(hang_.likely_deadlocked, number)) return Role::likely_deadlocked;
    const bool awaited = holds(awaited_, number);
    if (rank && has_left(*rank)) return awaited ? Role::left_early : Role::none;
    if (std::ranges::any_of(snapshot_.waits[number], &Wait::is_noticeable)) return Role::waiting;
    return awaited ? Role::holds_up : Role::none;
  }

  std::pair<Place, Targets>& row_for(Place place, const CurrentStack* current = nullptr) {
    StackKey stack;
    if (current) {
      const bool outside = place.state == "outside";
      place.thread = current->thread;
      place.current = current->site;
      place.motion = current->motion;
      stack = key_of(snapshot_.job, *current, outside ? std::nullopt : place.site);
      place.in_own_code = !outside && stack != StackKey();
    }
    const auto [entry, is_new] = index_.try_emplace(
        std::tuple(place.role, place.state, place.site, place.arguments.communicator, stack),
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
    if (!rank) return void(row_for(place));
    place.host = rank->report.host;
    place.pid = rank->report.pid;
    if (const auto site = abort_site(snapshot_.job, *rank)) {
      place.state = "in_call";
      place.site = site;
      row_for(place);
      return;
    }
    if (const auto site = crash_site(snapshot_.job, *rank);
        site && (snapshot_.waits[number].empty() || has_left(*rank))) {
      const CurrentStack crash{.site = *site, .motion = "crashed"};
      place.state = "outside";
      if (!has_left(*rank) && !rank->report.threads.empty()) {
        place.site = last_call(*rank, rank->report.threads[0]);
      }
      return void(row_for(place, &crash));
    }
    for (const Wait& wait : snapshot_.waits[number]) add_wait(place, wait);
    add_threads_outside(place, *rank);
  }

  void add_wait(Place place, const Wait& wait) {
    const Rank& rank = *wait.rank;
    const format::Thread& thread = *wait.thread;
    place.state = thread.state;
    place.site = rank.sites[*thread.site];
    place.thread = thread.id;
    if (!thread.envelopes.empty()) place.arguments = Arguments(rank, thread.envelopes.back());
    place.idle_ns = thread.idle_ns;
    place.any_of = thread.any_of;
    const auto current = std::ranges::find(rank.stacks, thread.id, &CurrentStack::thread);
    auto& [folded, targets] = row_for(place, current == rank.stacks.end() ? nullptr : &*current);
    add_requests(folded, wait);
    if (rank.report.end != "aborted") targets.add(wait);
  }

  void add_threads_outside(Place place, const Rank& rank) {
    const std::vector<Wait>& waits = snapshot_.waits[rank.number()];
    const Role role = place.role;
    place.state = rank.finalized() ? "finalized" : "outside";
    bool shown = !waits.empty();
    for (const CurrentStack& current : rank.stacks) {
      const auto is_it = [&](const Wait& wait) { return wait.thread->id == current.thread; };
      const bool is_main = current.thread == rank.report.pid;
      if (rank.finalized() || std::ranges::any_of(waits, is_it)) continue;
      if (current.motion == "parked" && !is_main) continue;
      const auto& threads = rank.report.threads;
      const auto thread = std::ranges::find(threads, current.thread, &format::Thread::id);
      place.site = thread == threads.end() ? std::nullopt : last_call(rank, *thread);
      // A library's pool of threads sleeps in none of the user's code, and holds nobody up.
      const bool at_work = is_main || current.motion == "moving" ||
                           symbolize::has_user_frame(snapshot_.job.sites[current.site].stack);
      place.role = waits.empty() && at_work ? role : Role::none;
      shown |= at_work;
      row_for(place, &current);
    }
    if (shown) return;
    place.role = role;
    place.site =
        rank.report.threads.empty() ? std::nullopt : last_call(rank, rank.report.threads[0]);
    row_for(place);
  }

  const JobSnapshot& snapshot_;
  const HangAnalysis& hang_;
  RankList awaited_;
  std::vector<std::pair<Place, Targets>> rows_;
  std::map<std::tuple<Role, std::string, std::optional<SiteId>, std::string, StackKey>, std::size_t>
      index_;
};

void join(std::vector<Place>& places, std::int64_t size) {
  std::vector<std::vector<std::size_t>> places_of(size);
  for (std::size_t index = 0; index < places.size(); ++index) {
    for (const std::int64_t rank : places[index].ranks) {
      // Nobody waits for a rank's idle threads, which come last.
      if (places[index].role != Role::none || places_of[rank].empty()) {
        places_of[rank].push_back(index);
      }
    }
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
