// Replays the logs of a job together. A rank runs until it needs something that another has yet to
// do, so only what is in flight is in memory.
//
// engine.cpp reads the entries, matching.cpp pairs operations, and waits.cpp schedules the ranks.
#pragma once

#include <map>
#include <optional>
#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "report/analyse/replay/events.hpp"
#include "report/analyse/replay/outcomes.hpp"

namespace mpireq::analyse::replay {

// Names a channel at its destination, or one collective.
struct Key {
  std::uint64_t communicator, first, second;
  bool operator==(const Key&) const = default;

  struct Hash {
    std::size_t operator()(const Key& key) const {
      return ((key.first * 0x9e37'79b9'7f4a'7c15) >> 17) + key.communicator + key.second * 40'503;
    }
  };
};

// Messages do not overtake each other, so its n-th send meets its n-th receive.
struct Channel {
  std::vector<std::shared_ptr<Message>> queue;  // of sends alone, or of receives and probes
  std::size_t head = 0;
  bool is_doubtful = false;

  const Message* front() const { return head < queue.size() ? queue[head].get() : nullptr; }
  std::shared_ptr<Message> pop();
};

// A send, a receive or a collective, with its numbers looked up.
struct Posting {
  load::LogEntry entry;
  LoggedSite site;
  const std::shared_ptr<const Communicator>* communicator;
  std::uint64_t variant = 0;  // which partitioned request it is, or which start of a collective
};

// Its request may outlive the communicator.
struct PersistentPosting : Posting {
  explicit PersistentPosting(const Posting& posting)
      : Posting(posting), kept(*posting.communicator) {
    communicator = &kept;
  }
  std::shared_ptr<const Communicator> kept;
};

struct Request {
  std::array<Operation, 2> operations;
  std::unique_ptr<PersistentPosting> persistent;
};

struct Process {
  enum class State : std::uint8_t { ended, ready, blocked, paused };

  int rank = 0;
  State state = State::ended;
  const Survey* survey = nullptr;
  std::optional<load::LogReader> reader;
  std::unique_ptr<Outcomes> outcomes;
  std::int64_t ahead_ns = 0;  // by which its clock was put forward
  std::int64_t now_ns = 0;

  struct Thread {
    std::vector<Call> calls;  // the first `depth` are in progress
    std::size_t depth = 0;
    std::unique_ptr<PersistentPosting> persistent;  // that its call is making a request for
  };
  std::vector<Thread> threads;
  std::size_t thread = 0;

  std::vector<format::RankRun> ranks;  // these two are for the next definition
  format::Signature stretches;
  std::unordered_map<std::int64_t, std::shared_ptr<const Communicator>> communicators;
  std::pair<std::int64_t, std::shared_ptr<const Communicator>> recent_communicator;
  std::vector<const format::Signature*> signatures{nullptr};
  std::vector<Request> requests;
  std::unordered_map<std::int64_t, std::shared_ptr<Message>> probed;
  std::unordered_map<Key, std::uint64_t, Key::Hash> partitioned_requests;

  std::unordered_map<Key, Channel, Key::Hash> channels;  // that lead here
  std::size_t channels_to_keep = 64;
  std::unordered_set<std::uint64_t> doubtful_communicators;
  std::unordered_map<std::uint64_t, std::int64_t> open_wildcards;  // by communicator

  VectorClock clock;
  std::uint64_t merges = 0;
  std::optional<std::int64_t> partial_since_ns;

  Wait wait;                  // while it is blocked
  std::size_t satisfied = 0;  // of the operations that its call completes
  std::size_t ahead = 0;      // operations that it has passed without their other ends
  std::unordered_map<SiteId, int> releases;
  std::uint64_t visit = 0;

  Call* call() {
    Thread& current = threads[thread];
    return current.depth > 0 ? &current.calls[current.depth - 1] : nullptr;
  }
  const format::Signature* signature(std::uint64_t number) const {
    return number < signatures.size() ? signatures[number] : nullptr;
  }
  void lose_order() {
    clock.is_partial = true;
    if (!partial_since_ns) partial_since_ns = now_ns;
  }
};

class Engine {
 public:
  Engine(const Setting& setting, std::vector<Consumer*> consumers);
  void run();

  const std::vector<Process>& processes() const { return processes_; }

  // Whether the rank's events are compared with those of others.
  static bool needs_component(const Survey& survey, bool job_has_remote_accesses) {
    return survey.has_any_source || (job_has_remote_accesses && survey.has_windows);
  }

 private:
  // engine.cpp
  void advance(Process& process);
  void take(Process& process, const load::LogEntry& entry);
  void enter(Process& process, const load::LogEntry& entry);
  void take_posting(Process& process, Call& call, const load::LogEntry& entry);
  void take_request(Process& process, Call& call, const load::LogEntry& entry);
  void define(Process& process, const load::LogEntry& entry);
  void show(Process& process, const load::LogEntry& entry);
  bool leave(Process& process);

  // matching.cpp
  Operation post(Process& process, const Call& call, const Posting& posting,
                 std::uint64_t position);
  Operation post_message(Process& process, const Call& call, const Posting& posting,
                         std::uint64_t position);
  Operation post_collective(Process& process, const Call& call, const Posting& posting);
  std::shared_ptr<Message> add_send(Channel& channel, Message&& send, bool is_doubtful);
  std::shared_ptr<Message> add_receive(Channel& channel, Message&& receive, bool is_doubtful);
  void pair(const std::shared_ptr<Message>& message, bool is_doubtful);
  static Channel& channel_at(Process& destination, const Key& key);
  void end(Process& process);

  // waits.cpp
  bool must_wait(Process& process, const Call& call, Operation& operation);
  static void learn_from(Process& process, const Operation& operation);
  void wake(int rank);
  void pause(Process& process);
  void release(Process& process);
  int peer_of(const Wait& wait);
  void break_cycle(Process& member);
  bool is_forced(const Process& process) const;
  void release_stuck();

  const Setting& setting_;
  std::vector<Consumer*> consumers_;
  std::vector<Process> processes_;
  std::map<std::string, format::Signature> signatures_;
  std::unordered_map<Key, std::shared_ptr<Collective>, Key::Hash> collectives_;  // not yet complete
  std::vector<Process*> ready_;
  using Paused = std::pair<std::int64_t, int>;  // its time, and its rank
  std::priority_queue<Paused, std::vector<Paused>, std::greater<>> paused_;
  std::uint64_t visits_ = 0;
};

}  // namespace mpireq::analyse::replay
