#include "report/analyse/matching/match_messages.hpp"

#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include "report/analyse/matching/totals.hpp"

namespace mpireq::analyse {
namespace {

using format::Channel;
using matching::Lot;
using matching::Truncations;
using matching::Verdicts;
using Lots = std::vector<Lot>;

// All that was sent to one rank on one communicator, and all that it asked for there.
struct Mailbox {
  std::vector<std::pair<const Rank*, const Channel*>> sends;
  std::vector<const Channel*> receives;
};
using Mailboxes = std::map<std::tuple<std::int64_t, std::string_view, bool>, Mailbox>;

Lots lots_of(const Rank& rank, const Channel& channel) {
  Lots lots;
  for (const format::Batch& batch : channel.batches) lots.push_back({&rank, &channel, batch});
  return lots;
}

// Messages do not overtake each other, so the n-th send of a channel meets its n-th receive.
void pair_in_order(Lots& sends, Lots& receives, Verdicts& verdicts) {
  const auto in_order = [](const Lots& lots, std::size_t at) {
    return at < lots.size() && at < lots[at].channel->ordered && lots[at].batch.doubtful == 0;
  };
  for (std::size_t send = 0, receive = 0; in_order(sends, send) && in_order(receives, receive);) {
    std::uint64_t& sent = sends[send].batch.count;
    std::uint64_t& received = receives[receive].batch.count;
    const std::uint64_t count = std::min(sent, received);
    if (count > 0) verdicts.paired(sends[send], receives[receive], count);
    if ((sent -= count) == 0) ++send;
    if ((received -= count) == 0) ++receive;
  }
}

using Posted = std::map<std::pair<std::int64_t, std::int64_t>, Lots>;  // by source and tag

// Where the order is not known, any receive that fits may have taken a message.
void note_possible_pairs(const Lots& sends, const Posted& posted, Truncations& truncations) {
  for (const Lot& send : sends) {
    for (const std::int64_t source : {send.rank->number(), format::any}) {
      for (const std::int64_t tag : {send.channel->tag, format::any}) {
        const auto receives = posted.find({source, tag});
        if (send.batch.count == 0 || receives == posted.end()) continue;
        for (const Lot& receive : receives->second) {
          if (receive.batch.count > 0) truncations.note_pair(send, receive);
        }
      }
    }
  }
}

// Returns false if a fault may have stayed hidden for want of the order.
bool judge(const Rank& receiver, const Mailbox& mailbox, bool all_receives, Verdicts& verdicts) {
  Posted posted;
  for (const Channel* channel : mailbox.receives) {
    const auto& batches = channel->batches;
    if (std::any_of(batches.begin(), batches.end(), [](auto& batch) { return batch.count > 0; })) {
      posted[{channel->peer, channel->tag}] = lots_of(receiver, *channel);
    }
  }
  Lots sends;
  for (const auto& [sender, channel] : mailbox.sends) {
    Lots lots = lots_of(*sender, *channel);
    const auto exact = posted.find({sender->number(), channel->tag});
    const bool wildcards = posted.contains({format::any, channel->tag}) ||
                           posted.contains({sender->number(), format::any}) ||
                           posted.contains({format::any, format::any});
    if (exact != posted.end() && !wildcards) pair_in_order(lots, exact->second, verdicts);
    if (verdicts.truncations.affects(receiver)) {
      note_possible_pairs(lots, posted, verdicts.truncations);
    }
    if (!sender->finalized()) continue;  // It might yet have cancelled the rest.
    for (Lot& lot : lots) {
      lot.batch.count -= std::min(lot.batch.doubtful, lot.batch.count);
      if (lot.batch.count > 0) sends.push_back(lot);
    }
  }
  if (!all_receives) return true;
  Lots receives;
  for (const auto& [envelope, lots] : posted) {
    for (Lot lot : lots) {
      const std::uint64_t doubtful =
          std::min(std::exchange(lot.batch.doubtful, 0), lot.batch.count);
      if ((lot.batch.count -= doubtful) > 0) receives.push_back(lot);
      lot.batch.count = lot.batch.doubtful = doubtful;
      if (doubtful > 0) receives.push_back(lot);
    }
  }
  return judge_by_totals(sends, receives, verdicts);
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

}  // namespace

void match_messages(Job& job) {
  Verdicts verdicts(job);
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
    if (!judge(*receiver, mailbox, all_receives, verdicts) && receiver->selected) {
      add_rank(unordered.ranks, number);
    }
  }
  verdicts.truncations.explain();
  for (Note* note : {&unrecorded, &unordered}) {
    if (!note->ranks.empty()) job.notes.push_back(std::move(*note));
  }
}

}  // namespace mpireq::analyse
