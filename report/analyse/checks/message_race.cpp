// message-race: a receive from any source could have taken a later receive's message, and harm
// would have come of that.
#include <fmt/core.h>

#include <map>
#include <set>

#include "report/analyse/replay/words.hpp"
#include "report/analyse/words.hpp"

namespace mpireq::analyse {
namespace {

using MessagePointer = std::shared_ptr<replay::Message>;

// Whether the receive of `taker` would accept `other`, on the same communicator.
bool would_accept(const replay::Message& taker, const replay::Message& other) {
  return (taker.any_source || taker.source == other.source) &&
         (taker.any_tag || taker.tag == other.tag);
}

class MessageRaces : public replay::Consumer {
 public:
  MessageRaces(Job& job, const replay::Setting& setting)
      : job_(job), setting_(setting), mailboxes_(setting.surveys.size()) {}

  void posted(const MessagePointer& message, bool is_send) override {
    if (!is_watched(*message)) return;
    if (is_send) {
      unreceived_.emplace(message->destination, message->communicator, message->source,
                          message->send.position);
    }
    if (is_send || !message->any_source || message->is_matched_probe) return;
    std::vector<Wildcard>& wildcards = mailbox_of(*message).wildcards;
    std::erase_if(wildcards, [&](const Wildcard& earlier) {
      return earlier.message->receive.site == message->receive.site &&
             (message->any_tag || earlier.message->tag == message->tag);
    });
    if (wildcards.size() == most_wildcards) wildcards.erase(wildcards.begin());
    wildcards.push_back({message});
  }

  void paired(const MessagePointer& pointer) override {
    const replay::Message& message = *pointer;
    if (!is_watched(message)) return;
    Mailbox& mailbox = mailbox_of(message);
    const std::tuple from{message.destination, message.communicator, message.source};
    unreceived_.erase(std::tuple_cat(from, std::tuple(message.send.position)));
    const auto oldest = unreceived_.lower_bound(std::tuple_cat(from, std::tuple(std::uint64_t{0})));
    const bool has_older = oldest != unreceived_.end() &&
                           *oldest < std::tuple_cat(from, std::tuple(message.send.position));
    std::uint64_t& last_with_tag = mailbox.last_taken[{message.source, message.tag}];
    std::uint64_t& last_of_source = mailbox.last_taken[{message.source, format::any}];

    if (message.any_source) withdraw_hangs(mailbox, message);
    for (const auto& [taken, matched] : mailbox.wildcards) {
      // Messages do not overtake each other, so it must have been its sender's first in line.
      const std::uint64_t position = taken->receive.position;
      const bool was_first =
          taken->any_tag ? !has_older && last_of_source < position : last_with_tag < position;
      if (was_first && position < message.receive.position && taken->source != message.source &&
          would_accept(*taken, message) && !message.send.clock.is_partial &&
          !message.send.clock.follows(matched)) {
        judge(mailbox, taken, pointer);
      }
    }
    last_with_tag = std::max(last_with_tag, message.receive.position);
    last_of_source = std::max(last_of_source, message.receive.position);
    // Its sender learns that they have matched.
    if (message.mode != replay::SendMode::synchronous) return;
    std::erase_if(mailbox.wildcards, [&](const Wildcard& each) { return each.precedes(message); });
  }

  void never_received(const replay::Message& message) override {
    unreceived_.erase(
        {message.destination, message.communicator, message.source, message.send.position});
  }

  void left(const replay::Call& call, const replay::VectorClock& clock) override {
    for (const replay::Operation& operation : call.completed) {
      if (operation.role != replay::Operation::Role::receive || !is_watched(*operation.message))
        continue;
      for (Wildcard& each : mailbox_of(*operation.message).wildcards) {
        if (each.matched.count == 0 && each.precedes(*operation.message)) each.matched = clock.own;
      }
    }
  }

  void finish() override {
    for (auto& of_rank : mailboxes_) {
      for (auto& [communicator, mailbox] : of_rank) keep_hangs(mailbox);
    }
    for (const auto& [key, race] : races_) report(race);
  }

 private:
  static constexpr std::size_t most_wildcards = 16;  // of one mailbox
  static constexpr std::size_t most_channels = 16'384;

  // The latest receive from any source, of one site and tag.
  struct Wildcard {
    MessagePointer message;
    replay::Moment matched;  // by then at the latest

    // Or it would have taken that message itself.
    bool precedes(const replay::Message& other) const {
      return message->receive.position <= other.receive.position && would_accept(*message, other);
    }
  };

  struct Race {
    MessagePointer taken, other;
    std::string harm;  // empty for a hang
  };
  using Races = std::map<std::tuple<int, SiteId, SiteId>, Race>;

  // Of one rank and communicator.
  struct Mailbox {
    std::vector<Wildcard> wildcards;
    std::map<std::pair<int, int>, std::uint64_t>
        last_taken;  // by source and tag: a receive's position
    Races hangs;     // unless a later wildcard mends them
  };

  bool is_watched(const replay::Message& message) const {
    return setting_.surveys[message.destination].has_any_source && message.is_point_to_point &&
           !message.is_partitioned;
  }

  // What is forgotten can only hide a race.
  Mailbox& mailbox_of(const replay::Message& message) {
    auto& of_rank = mailboxes_[message.destination];
    Mailbox& mailbox = of_rank[message.communicator];
    if (of_rank.size() < 1024 && mailbox.last_taken.size() < most_channels) return mailbox;
    of_rank.clear();
    return of_rank[message.communicator];
  }

  void keep_hangs(Mailbox& mailbox) { races_.merge(mailbox.hangs); }

  // That wildcard could take the message that would be left over, and leave its own to the receive
  // that would lack one.
  static void withdraw_hangs(Mailbox& mailbox, const replay::Message& later) {
    std::erase_if(mailbox.hangs, [&](const auto& each) {
      return would_accept(later, *each.second.taken) && would_accept(*each.second.other, later);
    });
  }

  void judge(Mailbox& mailbox, const MessagePointer& taken, const MessagePointer& other) {
    if (other->send.clock.follows_unseen_order) return;
    const matching::Transfers sent = replay::transfers_of(setting_, *other, true);
    const matching::Transfers room = replay::transfers_of(setting_, *taken, false);
    const std::tuple key{taken->destination, taken->receive.site, other->send.site};
    const auto differs = sent.signature == room.signature ? std::nullopt : difference(sent, room);
    if (differs && !differs->harmless) {
      races_.try_emplace(key, Race{taken, other,
                                   fmt::format("sent as {}, and would be received as {}",
                                               differs->sent, differs->received)});
    } else if (sent.bytes > room.bytes) {
      races_.try_emplace(key, Race{taken, other, "longer than the buffer, and would be truncated"});
    } else if (taken->status_ignored && !other->was_probed && !would_accept(*other, *taken)) {
      // A program that reads the status, or probes, may choose its next receive by what it finds.
      mailbox.hangs.try_emplace(key, Race{taken, other, ""});
    }
  }

  void report(const Race& race) const {
    const auto& [taken, other] = std::tie(*race.taken, *race.other);
    if (!taken.is_paired() || !taken.is_certain || !other.is_certain ||
        taken.mode == replay::SendMode::synchronous) {
      return;
    }
    const auto describe = [](const replay::Message& message) {
      return fmt::format("{} with tag {} from rank {}", byte_size(message.send.bytes), message.tag,
                         message.source);
    };
    Finding finding{
        .check = std::string(info("message-race"_check).name),
        .site = taken.receive.site,
        .ranks = {taken.destination},
        .message = "this receive could have taken a message that is meant for a later one",
        .details = {fmt::format("it took {}, but could have taken {}", describe(taken),
                                describe(other)),
                    race.harm.empty() ? "the later receive would then wait for ever"
                                      : "that message is " + race.harm},
        .arguments = replay::arguments_of(setting_, taken, false),
        .related = {{"sent", taken.send.site, {taken.source}},
                    {"alternative", other.send.site, {other.source}}}};
    if (other.receive.site != taken.receive.site)
      finding.related.push_back({"later", other.receive.site});
    job_.add_finding(std::move(finding));
  }

  Job& job_;
  const replay::Setting& setting_;
  std::vector<std::map<std::uint64_t, Mailbox>> mailboxes_;
  // Destination, communicator, source and position.
  std::set<std::tuple<int, std::uint64_t, int, std::uint64_t>> unreceived_;
  Races races_;
};

const replay::RegisteredConsumer message_races(
    "message-race"_check, [](Job& job, auto& setting) -> replay::Made {
      if (setting.components == 0 ||
          std::ranges::none_of(setting.surveys, &replay::Survey::has_any_source) ||
          job.has_finding("collective-mismatch"_check)) {
        return nullptr;
      }
      return std::make_unique<MessageRaces>(job, setting);
    });

}  // namespace
}  // namespace mpireq::analyse
