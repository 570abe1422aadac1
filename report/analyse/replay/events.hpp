// What a replay shows its consumers. Ranks are those of MPI_COMM_WORLD, and times are nanoseconds
// since the first log began.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "report/analyse/replay/survey.hpp"
#include "report/analyse/replay/vector_clock.hpp"

namespace mpireq::analyse::replay {

// Or a window or a file, as one of its members sees it.
struct Communicator {
  std::uint64_t id = 0;                // 0 if it cannot be matched across ranks
  std::vector<format::RankRun> ranks;  // of the local group, and then of the remote one
  std::int64_t local_size = 0, remote_size = 0;

  // Negative if it is no rank of the group that peers are named in.
  int world_rank(std::int64_t peer) const;
};

// The send or the receive of a message.
struct MessageEnd {
  bool is_posted = false;
  int thread = 0;
  SiteId site = 0;
  const format::Signature* signature = nullptr;  // equal ones have one address
  std::uint64_t bytes = 0;                       // for a receive, its room
  std::uint64_t position = 0;                    // in its log
  std::int64_t posted_ns = 0;
  VectorClock clock;
};

enum class SendMode : std::uint8_t { standard, buffered, synchronous };

struct Message {
  MessageEnd send, receive;
  std::uint64_t communicator = 0;
  int source = 0, destination = 0, tag = 0;
  SendMode mode = SendMode::standard;
  bool is_certain = true;         // no other send or receive can have had the place of one of these
  bool is_point_to_point = true;  // not the synchronization of a window
  bool is_partitioned = false;
  bool was_probed = false;
  // Of the receive.
  bool any_source = false, any_tag = false, status_ignored = false;
  bool is_probe = false;  // that leaves the message where it is
  bool is_matched_probe = false;

  bool is_paired() const { return send.is_posted && receive.is_posted; }
};

struct Entrant {
  int rank = -1, thread = 0;
  std::int64_t entered_ns = 0;
};

struct Collective {
  std::shared_ptr<const Communicator> communicator;
  std::vector<Entrant> entered;
  std::size_t size = 0;
  JoinedClock clock;   // of those that have entered
  Entrant last, root;  // the second once it has entered
  VectorClock root_clock;

  bool is_complete() const { return entered.size() >= size; }

  // The replay's own.
  std::vector<int> waiting;
  int missing = -1;  // a member that has not entered, if one was looked for
};

// A rank's part in a message or a collective.
struct Operation {
  enum class Role : std::uint8_t { none, send, receive, collective };
  // Whose entry a member of a collective cannot do without.
  enum class Needs : std::uint8_t { nobody, root, all };

  Role role = Role::none;
  Needs needs = Needs::nobody;
  bool is_released = false;   // the replay has gone on without its other end
  bool synchronizes = false;  // it cannot end before all members have entered
  int root = -1;
  LoggedSite site{};
  std::int64_t posted_ns = 0;
  std::uint64_t position = 0;  // in its log
  std::shared_ptr<Message> message;
  std::shared_ptr<Collective> collective;
  std::uint64_t merges_at_entry = 0;  // into the rank's clock
};

struct Call {
  int rank = 0, thread = 0;
  LoggedSite site{};
  std::uint64_t position = 0;
  std::size_t depth = 0;  // of calls around it
  std::int64_t began_ns = 0, ended_ns = 0;
  std::vector<Operation> posted;
  std::vector<Operation> completed;  // its own if it blocks, and those of requests
};

// A rank that cannot go on.
struct Wait {
  const Call* call = nullptr;
  Operation* operation = nullptr;
  int peer = -1;             // that it waits for
  bool is_optional = false;  // MPI may let it go on, by buffering or by not synchronizing
  bool is_forced = false;    // in no other timing could the rank do anything else
};

struct Context {
  int rank;
  const Call* call;            // null outside MPI
  const Communicator* window;  // null unless the entry's first value names one
  VectorClock& clock;
  const std::vector<const format::Signature*>& signatures;  // by their numbers in the log
};

// Is told of events in an order that the job could have had, with no buffering wherever it can do
// without.
class Consumer {
 public:
  virtual ~Consumer() = default;

  virtual void defined(const Communicator& /*communicator*/) {}
  virtual void entered(const Call& /*call*/) {}
  // Before it is paired. The other end may be there already.
  virtual void posted(const std::shared_ptr<Message>& /*message*/, bool /*is_send*/) {}
  // A wildcard that is not known to have matched anything in particular.
  virtual void posted_unknown(const Message& /*message*/) {}
  virtual void paired(const std::shared_ptr<Message>& /*message*/) {}
  // Once both datatypes are known: at once, but for a matched probe.
  virtual void typed(const Message& /*message*/) {}
  virtual void never_received(const Message& /*message*/) {}
  virtual void left(const Call& /*call*/, const VectorClock& /*clock*/) {}
  // Each waits for the next. The replay then lets one of them go on.
  virtual void found_cycle(std::span<const Wait> /*cycle*/) {}
  // All but `enter` and `leave`, of a rank that has a window.
  virtual void entry(const load::LogEntry& /*entry*/, const Context& /*context*/) {}
  virtual void finish() {}
};

// What a consumer is made with.
struct Setting {
  const Job& job;
  const std::vector<Survey>& surveys;
  bool keeps_causality = false;  // a rank's clock is put forward where a message would arrive early
  bool is_checked = false;       // every log was made under --check
  std::size_t components = 0;    // of the vector clocks; 0 if they are not kept
};

using Made = std::unique_ptr<Consumer>;

// Each file of consumers defines one. Its function returns null if the job needs none.
struct RegisteredConsumer {
  using Make = Made (*)(Job& job, const Setting& setting);
  // Consumers finish in the order of their checks' rows.
  RegisteredConsumer(format::Check check, Make make);
};

// For a job that has been analysed: replays it again, with its clocks aligned.
void replay_in_time(const Job& job, const std::vector<Survey>& surveys, Consumer& consumer);

}  // namespace mpireq::analyse::replay
