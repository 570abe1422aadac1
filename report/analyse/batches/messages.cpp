// type-mismatch and unmatched, from batches.
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include "report/analyse/analyses.hpp"
#include "report/analyse/batches/unmatched_batch.hpp"

namespace mpireq::analyse {
namespace {

using format::Channel;
using matching::MatchFindings;
using matching::Truncations;
using matching::UnmatchedBatch;
using UnmatchedBatches = std::vector<UnmatchedBatch>;

// All that was sent to one rank on one communicator, and all that it asked for there.
struct Mailbox {
  std::vector<std::pair<const Rank*, const Channel*>> sends;
  std::vector<const Channel*> receives;
};
using Mailboxes = std::map<std::tuple<std::int64_t, std::string_view, bool>, Mailbox>;

UnmatchedBatches batches_of(const Rank& rank, const Channel& channel) {
  UnmatchedBatches unmatched_batches;
  for (const format::Batch& batch : channel.batches)
    unmatched_batches.emplace_back(rank, channel, batch);
  return unmatched_batches;
}

// Messages do not overtake each other, so the n-th send of a channel meets its n-th receive.
void pair_in_order(UnmatchedBatches& sends, UnmatchedBatches& receives, MatchFindings& findings) {
  const auto in_order = [](const UnmatchedBatches& unmatched_batches, std::size_t at) {
    return at < unmatched_batches.size() && at < unmatched_batches[at].channel->ordered &&
           unmatched_batches[at].doubtful == 0;
  };
  for (std::size_t send = 0, receive = 0; in_order(sends, send) && in_order(receives, receive);) {
    std::uint64_t& sent = sends[send].count;
    std::uint64_t& received = receives[receive].count;
    const std::uint64_t count = std::min(sent, received);
    if (count > 0) findings.paired(sends[send], receives[receive], count);
    if ((sent -= count) == 0) ++send;
    if ((received -= count) == 0) ++receive;
  }
}

using Posted =
    std::map<std::pair<std::int64_t, std::int64_t>, UnmatchedBatches>;  // by source and tag

// Where the order is not known, any receive that fits may have taken a message.
void note_possible_pairs(const UnmatchedBatches& sends, const Posted& posted,
                         Truncations& truncations) {
  for (const UnmatchedBatch& send : sends) {
    for (const std::int64_t source : {send.rank->number(), format::any}) {
      for (const std::int64_t tag : {send.channel->tag, format::any}) {
        const auto receives = posted.find({source, tag});
        if (send.count == 0 || receives == posted.end()) continue;
        for (const UnmatchedBatch& receive : receives->second) {
          if (receive.count > 0) truncations.note_pair(send, receive);
        }
      }
    }
  }
}

// Returns false if a fault may have stayed hidden for want of the order.
bool check_mailbox(const Rank& receiver, const Mailbox& mailbox, bool all_receives,
                   MatchFindings& findings) {
  Posted posted;
  for (const Channel* channel : mailbox.receives) {
    const auto& batches = channel->batches;
    if (std::any_of(batches.begin(), batches.end(), [](auto& batch) { return batch.count > 0; })) {
      posted[{channel->peer, channel->tag}] = batches_of(receiver, *channel);
    }
  }
  UnmatchedBatches sends;
  for (const auto& [sender, channel] : mailbox.sends) {
    UnmatchedBatches unmatched_batches = batches_of(*sender, *channel);
    const auto exact = posted.find({sender->number(), channel->tag});
    const bool wildcards = posted.contains({format::any, channel->tag}) ||
                           posted.contains({sender->number(), format::any}) ||
                           posted.contains({format::any, format::any});
    if (exact != posted.end() && !wildcards)
      pair_in_order(unmatched_batches, exact->second, findings);
    if (findings.truncations.affects(receiver)) {
      note_possible_pairs(unmatched_batches, posted, findings.truncations);
    }
    if (!sender->finalized()) continue;  // It might yet have cancelled the rest.
    for (UnmatchedBatch& unmatched : unmatched_batches) {
      unmatched.count -= std::min(unmatched.doubtful, unmatched.count);
      if (unmatched.count > 0) sends.push_back(unmatched);
    }
  }
  if (!all_receives) return true;
  UnmatchedBatches receives;
  for (const auto& [envelope, unmatched_batches] : posted) {
    for (UnmatchedBatch unmatched : unmatched_batches) {
      const std::uint64_t doubtful =
          std::min(std::exchange(unmatched.doubtful, 0), unmatched.count);
      if ((unmatched.count -= doubtful) > 0) receives.push_back(unmatched);
      unmatched.count = unmatched.doubtful = doubtful;
      if (doubtful > 0) receives.push_back(unmatched);
    }
  }
  return check_by_totals(sends, receives, findings);
}

Mailboxes sort_into_mailboxes(const Job& job) {
  Mailboxes mailboxes;
  for (const Rank& rank : job.ranks) {
    if (!rank.report.messages) continue;
    for (const Channel& channel : rank.report.messages->channels) {
      const std::int64_t receiver = channel.receives ? rank.number() : channel.peer;
      Mailbox& mailbox = mailboxes[{receiver, channel.communicator_id, channel.partitioned}];
      if (channel.receives) mailbox.receives.push_back(&channel);
      if (!channel.receives) mailbox.sends.emplace_back(&rank, &channel);
    }
  }
  return mailboxes;
}

// If it does not, it may have received on the communicator under another id.
bool knows(const Rank& rank, std::string_view id) {
  return std::any_of(rank.communicators.begin(), rank.communicators.end(),
                     [&](const Membership& each) { return each.communicator->id == id; });
}

void match_batches(Job& job) {
  MatchFindings findings(job);
  Note unrecorded{"messages to a rank that left no record of its receives are not checked"};
  Note unordered{
      "messages of different types were checked by their totals only, as their order is not known: "
      "after a wildcard or a cancel whose status was ignored, between threads, or past a limit"};
  for (const auto& [key, mailbox] : sort_into_mailboxes(job)) {
    const auto& [number, communicator, partitioned] = key;
    const Rank* receiver = job.find_rank(number);
    if (!receiver || !receiver->report.messages) {
      if (!receiver || receiver->finalized()) add_rank(unrecorded.ranks, number);
      continue;
    }
    const bool all_receives = receiver->finalized() && !receiver->report.messages->cut_short &&
                              (!mailbox.receives.empty() || knows(*receiver, communicator));
    if (!check_mailbox(*receiver, mailbox, all_receives, findings) && receiver->selected) {
      add_rank(unordered.ranks, number);
    }
  }
  findings.truncations.explain();
  for (Note* note : {&unrecorded, &unordered}) {
    if (!note->ranks.empty()) job.notes.push_back(std::move(*note));
  }
}

const RegisteredCheck batch_check("type-mismatch"_check, match_batches);

}  // namespace
}  // namespace mpireq::analyse
