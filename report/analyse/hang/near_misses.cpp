#include "report/analyse/hang/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

namespace mpireq::analyse {
namespace {

using format::any;

constexpr std::size_t most_examples = 3;

// One end of a near miss.
struct End {
  const Rank* rank = nullptr;
  std::optional<SiteId> site;
};

std::string name_tag(std::int64_t tag) {
  return tag == any ? "any tag" : fmt::format("tag {}", tag);
}

std::string expectation(const Posting& receive) {
  return fmt::format("rank {} expects {} from {}", receive.destination, name_tag(receive.tag),
                     receive.source == any ? "any rank" : name_ranks({receive.source}));
}

std::string but_sender(const Posting& send, const Posting& receive) {
  return send.source == receive.source ? "which" : fmt::format("but rank {}", send.source);
}

class Search {
 public:
  explicit Search(const JobSnapshot& snapshot) : snapshot_(snapshot), postings_(snapshot.postings) {
    // A running job always has unmatched sends, and thousands of requests to search.
    const auto stands = [](const auto& waits) {
      return std::ranges::any_of(waits, &Wait::is_noticeable);
    };
    if (std::ranges::none_of(snapshot.waits, stands)) return;
    for (const Rank& rank : snapshot.job.ranks) {
      for (const Posting& receive : postings_.receives_of(rank.number())) look_at(receive);
      for (const Wait& wait : snapshot.waits[rank.number()]) {
        if (!wait.is_noticeable()) continue;
        for (const Need* need : wait.blocking_needs()) look_at(rank, *need);
      }
    }
  }

  std::vector<NearMiss> found;

 private:
  void add(const char* kind, End own, End other, const std::string& example) {
    const auto [entry, is_new] =
        index_.try_emplace(std::tuple(kind, *own.site, other.site), found.size());
    if (is_new) found.push_back({.kind = kind, .site = *own.site, .other_site = other.site});
    NearMiss& miss = found[entry->second];
    add_rank(miss.ranks, own.rank->number());
    if (other.rank) add_rank(miss.other_ranks, other.rank->number());
    if (miss.examples.size() < most_examples && std::ranges::count(miss.examples, example) == 0) {
      miss.examples.push_back(example);
    }
  }

  bool holds_up(const Posting& posting) const {
    return posting.awaited &&
           std::ranges::any_of(snapshot_.waits[posting.rank->number()], &Wait::is_noticeable);
  }

  bool is_unmatched(const Posting& send) {
    const auto [entry, is_new] = unmatched_.try_emplace(&send);
    if (is_new) {
      entry->second = send.communicator && postings_.may_be_unreceived(send) &&
                      !postings_.pending_receive_for(send);
    }
    return entry->second;
  }

  void look_at(const Posting& receive) {
    if (!receive.communicator || receive.source < any || postings_.pending_send_for(receive)) {
      return;
    }
    const auto report = [&](const char* kind, const Posting& send, const std::string& words) {
      add(kind, {receive.rank, receive.site}, {send.rank, send.site}, expectation(receive) + words);
    };
    const auto first_unmatched = [&](std::span<const Posting> sends, auto wanted) {
      const auto send = std::ranges::find_if(sends, [&](const Posting& each) {
        return (holds_up(receive) || holds_up(each)) && wanted(each) && is_unmatched(each);
      });
      return send == sends.end() ? nullptr : &*send;
    };
    const auto incoming = postings_.sends_to(receive.destination, receive.source);
    // With a wildcard, the counts cannot tell a past send that was received from one that was not.
    const auto differs_by = [&](bool tag) {
      return [&, tag](const Posting& send) {
        return same_tag(send, receive) != tag && same_communicator(send, receive) == tag &&
               (send.pending || receive.source != any ||
                postings_.unsent(*receive.rank, any) <
                    postings_.pending_receives(*receive.rank, any));
      };
    };
    if (const Posting* send = first_unmatched(incoming, differs_by(true))) {
      return report("tag", *send,
                    fmt::format(", {} sent {}", but_sender(*send, receive), name_tag(send->tag)));
    }
    if (const Posting* send = first_unmatched(incoming, differs_by(false))) {
      const std::string& name = send->communicator->name;
      return report("communicator", *send,
                    fmt::format(" on {}, {} sent it on {}{}", receive.communicator->name,
                                but_sender(*send, receive),
                                name == receive.communicator->name ? "another " : "", name));
    }
    if (receive.source == any) return;
    const auto goes_elsewhere = [&](const Posting& send) {
      return may_match(send, receive) && postings_.in_surplus(send) &&
             (send.source != receive.source || send.destination != receive.destination);
    };
    if (const Posting* send =
            first_unmatched(postings_.sends_from(receive.source), goes_elsewhere)) {
      return report("peer", *send, fmt::format(", which sent it to rank {}", send->destination));
    }
    // One sender only, or a rank that gathers from thousands would search them all for each.
    if (postings_.receives_of(receive.destination).size() > most_searched) return;
    if (const Posting* send =
            first_unmatched(postings_.sends_to(receive.destination, any), goes_elsewhere)) {
      report("peer", *send, fmt::format(", but it is rank {} that sent it", send->source));
    }
  }

  void look_at(const Rank& rank, const Need& need) {
    const End own{&rank, rank.sites[need.site]};
    const Site& site = snapshot_.job.sites[*own.site];
    const format::LiveRequest* request = need.request;
    if (site.kind == "generalized") {
      return add("generalized", own, {},
                 fmt::format("rank {} waits for a generalized request on which "
                             "MPI_Grequest_complete has not been called",
                             rank.number()));
    }
    if (!need.envelope) return;
    if (request && request->partitions != 0) look_at_partitions(rank, need);
    if (need.helpers.progress && need.helpers.sequence != 0) look_at_collective(own, need.helpers);
    const Rank* peer = snapshot_.job.find_rank(need.helpers.rank);
    if (peer && has_left(*peer) && need.completion >= CompletionState::unanswered)
      add_finalized_rank(own, *peer);
  }

  void add_finalized_rank(End own, const Rank& peer) {
    add("finalized", own, {&peer},
        fmt::format("rank {} waits for rank {}, which has {}", own.rank->number(), peer.number(),
                    peer.report.crash.empty() ? "already called MPI_Finalize"
                                              : format::crash_phrase(peer.report.crash, false)));
  }

  void look_at_partitions(const Rank& rank, const Need& need) {
    Posting own = posting_of(rank, need.site, *need.envelope);
    own.request = need.request;
    const bool sends = need.envelope->direction == "send";
    const Posting* send = sends ? &own : postings_.pending_send_for(own);
    if (!send || !send->request || send->request->partitions_ready >= send->request->partitions) {
      return;
    }
    add("partitions", {send->rank, send->site}, {},
        fmt::format("rank {} has made only {} of {} partitions ready for rank {}", send->source,
                    send->request->partitions_ready, send->request->partitions, send->destination));
  }

  std::string name_collective_call(const CollectiveCall& collective_call) const {
    return snapshot_.job.sites[collective_call.site].routine +
           (collective_call.root >= 0 ? fmt::format(" with root {}", collective_call.root) : "");
  }

  void look_at_collective(End own, const Helpers& helpers) {
    const CommunicatorProgress& progress = *helpers.progress;
    if (progress.disagrees(helpers.sequence)) {
      const auto& collective_calls = progress.collective_calls.at(helpers.sequence);
      const CollectiveCall& one = collective_calls[0];
      const CollectiveCall& other = collective_calls[1];
      return add(
          "collective", {one.rank, one.site}, {other.rank, other.site},
          fmt::format("collective number {} on {} is {} for rank {}, but {} for rank {}",
                      helpers.sequence, progress.communicator->name, name_collective_call(one),
                      one.rank->number(), name_collective_call(other), other.rank->number()));
    }
    const auto behind = progress.behind(helpers.sequence);
    if (behind.empty()) return;
    const Rank& absent = *snapshot_.job.find_rank(behind.front().rank);
    if (has_left(absent)) return add_finalized_rank(own, absent);
    for (const Wait& wait : snapshot_.waits[absent.number()]) {
      if (!wait.is_noticeable() || wait.needs.empty()) continue;
      const Helpers& theirs = wait.needs.front().helpers;
      if (!theirs.progress || theirs.sequence == 0 || theirs.progress == &progress) continue;
      const auto awaited = theirs.progress->behind(theirs.sequence);
      // Only where each holds the other up: a rank may well be late in another collective.
      if (awaited.empty() || awaited.front().rank != own.rank->number()) continue;
      if (absent.number() < own.rank->number()) continue;
      const SiteId site = absent.sites[wait.needs.front().site];
      add("collective", own, {&absent, site},
          fmt::format("rank {} is in {} on {}, but rank {} is in {} on {}", own.rank->number(),
                      snapshot_.job.sites[*own.site].routine, progress.communicator->name,
                      absent.number(), snapshot_.job.sites[site].routine,
                      theirs.progress->communicator->name));
    }
  }

  static constexpr std::size_t most_searched = 64;

  const JobSnapshot& snapshot_;
  const Postings& postings_;
  std::unordered_map<const Posting*, bool> unmatched_;
  std::map<std::tuple<std::string, SiteId, std::optional<SiteId>>, std::size_t> index_;
};

}  // namespace

std::vector<NearMiss> find_near_misses(const JobSnapshot& snapshot) {
  return Search(snapshot).found;
}

}  // namespace mpireq::analyse
