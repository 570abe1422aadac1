#include "report/analyse/hang/steps.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>

#include "report/format/routines.hpp"

namespace mpireq::analyse {
namespace {

using format::Action;
using format::any;
namespace trait = state::trait;

// A matched message up to this size is through long before its ranks have stood for a second.
constexpr std::uint64_t quick_bytes = std::uint64_t{1} << 20;
// Every library sends this much without waiting for the receive.
constexpr std::uint64_t eager_bytes = 256;

bool lacks_partitions(const format::LiveRequest* send) {
  return send && send->partitions_ready < send->partitions;
}

class CompletionTest {
 public:
  CompletionTest(const JobSnapshot& snapshot, const Rank& rank, bool any_of,
                 const std::vector<Need>& needs)
      : snapshot_(snapshot), postings_(snapshot.postings), rank_(rank) {
    // Alike requests are listed as one, and other threads may hold some of them.
    const bool alone = rank.report.threads.size() == 1;
    for (const Need& need : needs) {
      if (any_of || !need.envelope || need.envelope->direction != "receive") continue;
      if (!is_message(*need.envelope) || !need.envelope->world_peer) continue;
      awaited_[*need.envelope->world_peer] += need.request && alone ? need.request->count : 1;
    }
  }

  void operator()(Need& need) {
    if (!need.envelope) return;
    const format::Envelope& envelope = *need.envelope;
    const CommunicatorProgress* progress = snapshot_.communicators.of(rank_, envelope.communicator);
    need.helpers = {.rank = envelope.world_peer.value_or(any), .progress = progress};
    if (envelope.direction == "collective") {
      need.helpers.rank = any;
      need.helpers.sequence = envelope.sequence.value_or(0);
      if (progress && envelope.sequence) need.completion = collective(need, *progress);
    } else if (!envelope.tag && need.helpers.rank < 0) {
      need.helpers = {};
    } else if (progress && envelope.tag && envelope.world_peer >= any) {
      if (need.request && need.request->cancelled) return;
      const Posting own = posting_of(rank_, need.site, envelope);
      need.completion = envelope.direction == "send" ? send(need, own) : receive(need, own);
    }
  }

 private:
  const format::Routine& routine(const Need& need) const {
    return format::routine_named(snapshot_.job.site_of(rank_, need.site).routine);
  }

  static CompletionState matched(const Need& need, const Posting& other) {
    const bool known = other.communicator && !other.communicator->id.empty();
    return known && need.envelope->bytes.value_or(0) <= quick_bytes ? CompletionState::maybe_done
                                                                    : CompletionState::open;
  }

  CompletionState send(Need& need, const Posting& own) const {
    if (lacks_partitions(need.request)) {
      need.helpers.rank = rank_.number();
      return CompletionState::impossible;
    }
    const Rank* receiver = snapshot_.job.find_rank(own.destination);
    if (!receiver || routine(need).is(trait::buffered)) return CompletionState::open;
    const Posting* receive = postings_.pending_receive_for(own);
    if (receive) return matched(need, *receive);
    if (receiver->history.unseen_receives || receiver->report.live_omitted != 0) {
      return CompletionState::open;
    }
    const bool may_wait = routine(need).is(trait::synchronous) ||
                          need.envelope->bytes > eager_bytes || own.destination == own.source;
    const bool left_over =
        postings_.in_surplus(own) ||
        (postings_.may_be_unreceived(own) && postings_.pending_receives(*receiver, own.source) > 0);
    return may_wait && left_over ? CompletionState::unanswered : CompletionState::maybe_done;
  }

  // The pending receives outnumber the missing messages by those that may be complete. If fewer
  // than the call was given, it waits for a missing one.
  bool has_no_message(std::int64_t source, std::int64_t given) {
    const auto [entry, is_new] = maybe_complete_.try_emplace(source, INT64_MAX);
    if (const auto unsent = is_new ? postings_.unsent(rank_, source) : -1; unsent >= 0) {
      entry->second = postings_.pending_receives(rank_, source) - unsent;
    }
    return entry->second < given;
  }

  CompletionState receive(const Need& need, const Posting& own) {
    // A receive that was freed while active is counted, but is not among the pending ones.
    if (rank_.history.unseen_receives) return CompletionState::open;
    const std::int64_t given = std::max<std::int64_t>(awaited_[own.source], 1);
    if (has_no_message(own.source, given) || has_no_message(any, given)) {
      return CompletionState::impossible;
    }
    if (const Posting* send = postings_.pending_send_for(own)) {
      return lacks_partitions(send->request) && own.source != any ? CompletionState::unanswered
                                                                  : matched(need, *send);
    }
    const bool none_alike = !postings_.past_send_matches(own);
    if (none_alike && postings_.knows_all_sends(own.source)) return CompletionState::impossible;
    const auto sends = postings_.sends_to(own.destination, own.source);
    if (std::ranges::any_of(sends, [](const Posting& send) {
          return send.rank->history.unseen_sends || send.rank->report.live_omitted != 0;
        })) {
      return CompletionState::open;
    }
    // Some message has come. That it is another is believed only if an unreceived send can be
    // shown.
    return none_alike && !sends.empty() ? CompletionState::unanswered : CompletionState::maybe_done;
  }

  CompletionState collective(Need& need, const CommunicatorProgress& progress) const {
    const std::uint64_t sequence = need.helpers.sequence;
    const auto behind = progress.behind(sequence);
    if (progress.communicator->type != "communicator") return CompletionState::open;
    if (progress.disagrees(sequence)) return CompletionState::unanswered;
    if (behind.empty()) return CompletionState::open;

    const format::Routine& called = routine(need);
    // With arrays of counts, a rank may have nothing for some of the others.
    const auto moves_data_by = [&](std::initializer_list<Action> actions) {
      return need.envelope->bytes > 0U && !called.is(trait::has_arrays) &&
             std::ranges::count(actions, called.action) != 0;
    };
    const std::int64_t root = need.envelope->world_peer.value_or(any);
    if (progress.communicator->remote.empty()) {
      need.helpers.needs_all =
          called.is(trait::synchronizes) ||
          moves_data_by({Action::allreduce, Action::allgather, Action::alltoall}) ||
          (root == rank_.number() && moves_data_by({Action::reduce, Action::gather}));
      if (need.helpers.needs_all) return CompletionState::impossible;
      if (root >= 0 && moves_data_by({Action::broadcast, Action::scatter}) &&
          is_behind(root, progress, sequence)) {
        need.helpers = {.rank = root, .progress = &progress};
        return CompletionState::impossible;
      }
    }
    // These may be busy with the program's own reduction, or be waiting for other ranks.
    const bool unbounded = called.is(trait::reduces | trait::connects);
    return unbounded ? CompletionState::open : CompletionState::unanswered;
  }

  bool is_behind(std::int64_t number, const CommunicatorProgress& progress,
                 std::uint64_t sequence) const {
    const Rank* rank = snapshot_.job.find_rank(number);
    return rank && std::ranges::any_of(rank->communicators, [&](const Membership& membership) {
             return membership.communicator->id == progress.communicator->id &&
                    membership.collectives < sequence;
           });
  }

  const JobSnapshot& snapshot_;
  const Postings& postings_;
  const Rank& rank_;
  std::map<std::int64_t, std::int64_t> awaited_;         // receives, by the source that they name
  std::map<std::int64_t, std::int64_t> maybe_complete_;  // has_no_message's
};

}  // namespace

void set_completion_states(const JobSnapshot& snapshot, const Rank& rank, bool any_of,
                           std::vector<Need>& needs) {
  CompletionTest set_state(snapshot, rank, any_of, needs);
  for (Need& need : needs) set_state(need);
}

void add_needs(const format::LiveRequest& request, std::vector<Need>& needs) {
  if (!request.active || request.complete) return;
  if (request.envelopes.empty()) needs.push_back({.site = request.site, .request = &request});
  for (const format::Envelope& envelope : request.envelopes) {
    if (envelope.peer == format::proc_null) continue;
    needs.push_back({.site = request.site, .envelope = &envelope, .request = &request});
  }
}

}  // namespace mpireq::analyse
