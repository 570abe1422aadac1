// type-mismatch and unmatched, and the sender of a message that was truncated.
#include <map>
#include <tuple>

#include "report/analyse/matching/match_findings.hpp"
#include "report/analyse/replay/words.hpp"

namespace mpireq::analyse {
namespace {

using replay::Message;

class MessageChecks : public replay::Consumer {
 public:
  MessageChecks(Job& job, const replay::Setting& setting)
      : job_(job), setting_(setting), findings_(job) {}

  void typed(const Message& message) override {
    const auto& [send, receive] = std::tie(message.send, message.receive);
    if (send.signature == receive.signature && send.bytes <= receive.bytes) return;
    const auto [sent, received] = std::pair(end_of(message, true), end_of(message, false));
    if (message.is_certain && difference(sent, received)) return count(message);
    findings_.truncations.note_pair(sent, received);
  }

  void posted_unknown(const Message& message) override {
    if (findings_.truncations.affects(*setting_.surveys[message.destination].rank)) {
      unknown_[{message.destination, message.receive.site}] = message;
    }
  }

  void never_received(const Message& message) override {
    const replay::Survey& receiver = setting_.surveys[message.destination];
    if (!message.is_point_to_point) return;
    if (!receiver.rank) return add_rank(unlogged_, message.destination);
    for (auto next = unknown_.lower_bound({message.destination, 0});
         next != unknown_.end() && next->first.first == message.destination; ++next) {
      const Message& asked = next->second;
      if (asked.communicator == message.communicator &&
          (asked.any_tag || asked.tag == message.tag) &&
          (asked.any_source || asked.source == message.source)) {
        findings_.truncations.note_pair(end_of(message, true), end_of(asked, false));
      }
    }
    // A sender that did not finalize might yet have cancelled it.
    if (message.is_certain && receiver.is_whole && receiver.rank->finalized() &&
        setting_.surveys[message.source].rank->finalized()) {
      count(message);
    }
  }

  void finish() override {
    report();
    findings_.truncations.explain();
    std::erase_if(unlogged_, [&](auto number) {
      const Rank* rank = job_.find_rank(number);
      return rank && !rank->finalized();
    });
    if (unlogged_.empty()) return;
    job_.notes.push_back(
        {"messages to a rank that left no record of its receives are not checked", unlogged_});
  }

 private:
  matching::Transfers end_of(const Message& message, bool is_send) const {
    return replay::transfers_of(setting_, message, is_send);
  }

  // A fault in a loop is one finding, which would cost too much to add to each time.
  void count(const Message& message) {
    const auto key_of = [](const replay::MessageEnd& end) {
      return End{end.is_posted, end.site, end.signature, end.bytes};
    };
    const Alike key{message.source,       message.destination,  message.tag,
                    message.communicator, key_of(message.send), key_of(message.receive)};
    const auto [place, is_new] = places_.try_emplace(key, faults_.size());
    if (is_new) faults_.emplace_back(message, 0);
    ++faults_[place->second].second;
    if (faults_.size() == 1024) report();
  }

  void report() {
    for (const auto& [message, count] : std::exchange(faults_, {})) {
      auto [sent, received] = std::pair(end_of(message, true), end_of(message, false));
      sent.communicator = replay::find_communicator(*sent.rank, message.communicator);
      received.communicator = replay::find_communicator(*received.rank, message.communicator);
      if (message.is_paired()) {
        findings_.paired(sent, received, count);
      } else if (received.communicator) {  // Or it may have received under another id.
        findings_.never_received(sent, count, {}, nullptr);
      }
    }
    places_.clear();
  }

  using End = std::tuple<bool, SiteId, const format::Signature*, std::uint64_t>;
  using Alike = std::tuple<int, int, int, std::uint64_t, End, End>;

  Job& job_;
  const replay::Setting& setting_;
  matching::MatchFindings findings_;
  std::map<Alike, std::size_t> places_;
  std::vector<std::pair<Message, std::uint64_t>> faults_;
  std::map<std::pair<int, SiteId>, Message> unknown_;  // the latest wildcard of each site
  RankList unlogged_;
};

const replay::RegisteredConsumer message_checks(
    "type-mismatch"_check, [](Job& job, auto& setting) -> replay::Made {
      return setting.is_checked ? std::make_unique<MessageChecks>(job, setting) : nullptr;
    });

}  // namespace
}  // namespace mpireq::analyse
