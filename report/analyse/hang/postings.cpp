#include "report/analyse/hang/postings.hpp"

#include <algorithm>
#include <set>

#include "report/format/routines.hpp"

namespace mpireq::analyse {
namespace {

using format::any;

constexpr std::int64_t no_proof = -1;

std::span<const Posting> from_source(const std::vector<Posting>& postings, std::int64_t source) {
  return {std::ranges::lower_bound(postings, source, {}, &Posting::source),
          std::ranges::upper_bound(postings, source, {}, &Posting::source)};
}

// Traffic on a communicator that the tool does not know is counted as with a rank outside.
bool counts_all(const Rank& rank) {
  const format::Peer outside = rank.peers.find(format::outside);
  return !rank.report.incomplete && rank.report.live_omitted == 0 &&
         outside.sends + outside.receives == 0;
}

// MPI_Pcontrol keeps calls out of the counts that tell whether a site's sends were all alike.
bool remembers_sends(const Rank& rank) {
  return counts_all(rank) && !rank.history.forgotten_sends &&
         rank.report.profiled_ns >= rank.report.elapsed_ns;
}

std::int64_t difference(std::uint64_t left, std::uint64_t right) {
  return static_cast<std::int64_t>(left - right);
}

}  // namespace

Posting posting_of(const Rank& rank, format::Index site, const format::Envelope& envelope) {
  const bool sends = envelope.direction == "send";
  const std::int64_t peer = envelope.world_peer.value_or(any);
  return {.rank = &rank,
          .site = rank.sites[site],
          .communicator = envelope.communicator
                              ? rank.communicators[*envelope.communicator].communicator.get()
                              : nullptr,
          .source = sends ? rank.number() : peer,
          .destination = sends ? peer : rank.number(),
          .tag = envelope.tag.value_or(any)};
}

bool is_message(const format::Envelope& envelope) {
  if (envelope.peer == format::proc_null) return false;
  // A matched receive has no envelope but its buffer.
  return envelope.tag || (envelope.direction == "receive" && !envelope.communicator);
}

bool same_communicator(const Posting& send, const Posting& receive) {
  if (!send.communicator || !receive.communicator) return true;
  const std::string& one = send.communicator->id;
  const std::string& other = receive.communicator->id;
  return one == other || one.empty() || other.empty();
}

bool same_tag(const Posting& send, const Posting& receive) {
  return receive.tag == any || receive.tag == send.tag;
}

bool may_match(const Posting& send, const Posting& receive) {
  return same_tag(send, receive) && same_communicator(send, receive);
}

Postings::Postings(const Job& job)
    : job_(job),
      incoming_(job.size),
      outgoing_(job.size),
      receives_(job.size),
      sent_to_(job.size),
      all_counted_(std::ssize(job.ranks) == job.size) {
  for (const Rank& rank : job.ranks) {
    add_pending(rank);
    for (const History::Call& call : rank.history.sends) {
      add({.rank = &rank,
           .site = rank.sites[call.site],
           .communicator = rank.communicators[call.communicator].communicator.get(),
           .source = rank.number(),
           .destination = call.peer,
           .tag = call.tag,
           .pending = false},
          true);
    }
    std::ranges::stable_sort(receives_[rank.number()], {}, &Posting::source);
    all_counted_ &= counts_all(rank);
    all_sends_known_ &= remembers_sends(rank);
    for (const format::Peer& peer : rank.peers.all()) {
      if (peer.rank >= 0) sent_to_[peer.rank] += peer.sends;
    }
  }
}

void Postings::add_pending(const Rank& rank) {
  std::set<format::Index> awaited;
  for (const format::Thread& thread : rank.report.threads) {
    awaited.insert(thread.awaited.begin(), thread.awaited.end());
    for (const format::Envelope& envelope : thread.envelopes) {
      if (!thread.site || !is_message(envelope)) continue;
      Posting posting = posting_of(rank, *thread.site, envelope);
      posting.awaited = true;
      posting.probe =
          format::routine_named(job_.sites[posting.site].routine).is(state::trait::probes);
      add(posting, envelope.direction == "send");
    }
  }
  for (format::Index index = 0; index < rank.report.live.size(); ++index) {
    const format::LiveRequest& request = rank.report.live[index];
    for (const format::Envelope& envelope : request.envelopes) {
      if (!request.active || !is_message(envelope)) continue;
      const bool sends = envelope.direction == "send";
      if (!sends && request.complete) continue;
      Posting posting = posting_of(rank, request.site, envelope);
      posting.request = &request;
      posting.awaited = awaited.contains(index) && !request.complete;
      add(posting, sends);
    }
  }
}

void Postings::add(const Posting& posting, bool sends) {
  if (!sends) return receives_[posting.destination].push_back(posting);
  if (posting.destination < 0) return;
  incoming_[posting.destination].push_back(posting);
  outgoing_[posting.source].push_back(posting);
}

std::span<const Posting> Postings::sends_to(std::int64_t destination, std::int64_t source) const {
  return source == any ? incoming_[destination] : from_source(incoming_[destination], source);
}

const Posting* Postings::pending_send_for(const Posting& receive) const {
  for (const Posting& send : sends_to(receive.destination, receive.source)) {
    if (send.pending && may_match(send, receive)) return &send;
  }
  return nullptr;
}

const Posting* Postings::pending_receive_for(const Posting& send) const {
  for (const std::int64_t source : {send.source, any}) {
    for (const Posting& receive : from_source(receives_[send.destination], source)) {
      if (may_match(send, receive)) return &receive;
    }
  }
  return nullptr;
}

bool Postings::past_send_matches(const Posting& receive) const {
  return std::ranges::any_of(sends_to(receive.destination, receive.source),
                             [&](const Posting& send) { return may_match(send, receive); });
}

bool Postings::knows_all_sends(std::int64_t source) const {
  if (source == any) return all_counted_ && all_sends_known_;
  const Rank* sender = job_.find_rank(source);
  return sender && remembers_sends(*sender);
}

std::int64_t Postings::unsent(const Rank& rank, std::int64_t source) const {
  if (source != any) {
    const Rank* sender = job_.find_rank(source);
    const format::Peer own = rank.peers.find(source);
    if (!sender || !counts_all(*sender) || !counts_all(rank) || own.inexact) return no_proof;
    // A send that was cancelled or refused still counts, which errs on the safe side.
    return difference(own.receives, sender->peers.find(rank.number()).sends);
  }
  std::uint64_t receives = 0;
  for (const format::Peer& peer : rank.peers.all()) {
    if (peer.inexact) return no_proof;
    receives += peer.receives;
  }
  return all_counted_ ? difference(receives, sent_to_[rank.number()]) : no_proof;
}

std::int64_t Postings::pending_receives(const Rank& rank, std::int64_t source) const {
  const auto& all = receives_[rank.number()];
  std::uint64_t count = 0;
  for (const Posting& receive : source == any ? all : from_source(all, source)) {
    if (!receive.probe) count += receive.request ? receive.request->count : 1;
  }
  return static_cast<std::int64_t>(count);
}

bool Postings::may_be_unreceived(const Posting& send) const {
  const Rank* receiver = job_.find_rank(send.destination);
  return receiver &&
         send.rank->peers.find(send.destination).sends + pending_receives(*receiver, send.source) >
             receiver->peers.find(send.source).receives;
}

bool Postings::in_surplus(const Posting& send) const {
  const Rank* receiver = job_.find_rank(send.destination);
  return receiver &&
         send.rank->peers.find(send.destination).sends >
             receiver->peers.find(send.source).receives + receiver->peers.find(any).receives;
}

}  // namespace mpireq::analyse
