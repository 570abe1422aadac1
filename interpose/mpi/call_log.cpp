#include "interpose/mpi/call_log.hpp"

#include <set>

#include "interpose/mpi/own_statuses.hpp"
#include "interpose/mpi/reported.hpp"
#include "interpose/mpi/type_contents.hpp"
#include "interpose/mpi/window_log.hpp"

namespace mpireq::mpi {
namespace {

using track::LogEntry;
using track::LogWriter;

bool was_truncated(int code) {
  real.Error_class(code, &code);
  return code == MPI_ERR_TRUNCATE;
}

// Each of these gathers what needs MPI or another lock, and then writes under the log's.
template <class Arguments>
struct CallEntries;

template <>
struct CallEntries<Lifecycle> {
  CallEntries(const track::Call& /*call*/, const auto& /*arguments*/) {}
  void put_arguments(LogWriter& /*log*/) const {}
  void find_results(int /*code*/) {}
  void put_results(LogWriter& log, int code) const {
    if (code != MPI_SUCCESS) log.put<LogEntry::refused>();
  }
};

void put_collective(LogWriter& log, const track::SiteStats& stats, int root = format::any) {
  if (!stats.routine().is(trait::collective)) return;
  track::Communicator* object = stats.cached[0].communicator;
  const bool is_in_order = object && !object->order_unknown;
  log.put<LogEntry::collective>(log.number_of(object), is_in_order ? object->collectives.get() : 0,
                                root);
}

template <>
struct CallEntries<Derivation> : CallEntries<Lifecycle> {
  CallEntries(const track::Call& call, const Derivation& arguments)
      : CallEntries<Lifecycle>(call, arguments), stats(call.site_stats()) {}
  void put_arguments(LogWriter& log) const { put_collective(log, stats); }

  const track::SiteStats& stats;
};

template <>
struct CallEntries<Collective> : CallEntries<Lifecycle> {
  CallEntries(const track::Call& call, const Collective& arguments)
      : CallEntries<Lifecycle>(call, arguments),
        stats(call.site_stats()),
        root(arguments.root >= 0 ? *arguments.root : format::any) {}
  void put_arguments(LogWriter& log) const {
    const bool is_empty = stats.last[0].bytes == 0 && stats.routine().action != Action::barrier;
    put_collective(log, stats, root < 0 && is_empty ? format::proc_null : root);
  }

  const track::SiteStats& stats;
  int root;
};

template <>
struct CallEntries<Operation> {
  CallEntries(const track::Call& call, const Operation& arguments)
      : stats(call.site_stats()), on_window(stats, arguments) {}

  void put_arguments(LogWriter& log) const {
    on_window.put_synchronization(log);
    put_collective(log, stats);
  }
  void find_results(int code) {
    if (code == MPI_SUCCESS) on_window.find_access();
  }
  void put_results(LogWriter& log, int code) const {
    code == MPI_SUCCESS ? on_window.put_access(log) : log.put<LogEntry::refused>();
  }

  const track::SiteStats& stats;
  WindowEntries on_window;
};

template <>
struct CallEntries<Message> {
  CallEntries(const track::Call& call, const Message& message)
      : stats(call.site_stats()), routine(call.routine()), arguments(message) {
    if (unlikely(is_matched_receive()) && track::checking) {
      stats.cached[0].signature = signature_of(arguments.receive.type);
    }
  }

  bool is_matched_receive() const { return arguments.message && !routine.is(trait::probes); }
  std::size_t receiving_side() const { return routine.is(trait::sends) ? 1 : 0; }

  template <LogEntry entry>
  void put_side(LogWriter& log, std::size_t side) const {
    const state::Envelope& envelope = stats.last[side];
    const track::ArgumentCache& cached = stats.cached[side];
    if (envelope.peer == format::proc_null) return;
    log.put<entry>(log.number_of(cached.communicator), envelope.peer, envelope.tag, envelope.bytes,
                   log.number_of(cached.signature));
  }

  void put_arguments(LogWriter& log) const {
    if (unlikely(is_matched_receive())) {
      return log.put<LogEntry::matched_receive>(handle_bits(*arguments.message),
                                                stats.last[0].bytes,
                                                log.number_of(stats.cached[0].signature));
    }
    if (routine.is(trait::sends)) put_side<LogEntry::send>(log, 0);
    if (routine.is(trait::receives)) put_side<LogEntry::receive>(log, receiving_side());
  }

  // A truncated message has been taken all the same.
  void find_results(int code) {
    is_refused = unlikely(code != MPI_SUCCESS) && !was_truncated(code);
  }

  void put_results(LogWriter& log, int /*code*/) const {
    if (is_refused) return log.put<LogEntry::refused>();
    const state::Envelope& asked = stats.last[receiving_side()];
    if (routine.is(trait::receives) && (asked.peer == format::any || asked.tag == format::any)) {
      if (const MPI_Status* status = unless_ignored(arguments.status)) {
        log.put<LogEntry::status>(status->MPI_SOURCE, status->MPI_TAG,
                                  OwnStatuses::is_ours(status));
      } else if (!had_wildcard_or_cancel) {
        had_wildcard_or_cancel = true;
      }
    }
    if (arguments.message && routine.is(trait::probes)) {
      log.put<LogEntry::message>(handle_bits(*arguments.message));
    }
  }

  track::SiteStats& stats;
  const Routine& routine;
  const Message& arguments;
  bool is_refused = false;
};

template <>
struct CallEntries<Requests> {
  CallEntries(const track::Call& by, const Requests& requests)
      : call(by), action(by.routine().action), arguments(requests) {}

  // Requests that share a handle value were complete from the start, and are not in the log.
  template <LogEntry entry>
  void put_each(LogWriter& log) const {
    for (std::size_t index = 0; index < call.awaited_count; ++index) {
      if (const auto* request = call.awaited_request(index)) log.put_request<entry>(*request);
    }
  }

  void put_arguments(LogWriter& log) const {
    if (action == Action::start) put_each<LogEntry::start>(log);
    if (action != Action::cancel) return;
    had_wildcard_or_cancel = true;
    put_each<LogEntry::cancel>(log);
  }

  void find_results(int code) {
    if (unlikely(had_wildcard_or_cancel) && code == MPI_SUCCESS && action == Action::none) {
      each_reported(call, arguments, [&](std::size_t index, const MPI_Status* status) {
        const track::Request* request = call.awaited_request(index);
        int flag = 0;
        if (status && request && request->has(state::flag::cancelled)) {
          direct.Test_cancelled(status, &flag);
        }
        if (flag) cancelled.insert(request);
      });
    }
  }

  void put_completed(LogWriter& log, const track::Request& request,
                     const MPI_Status* status) const {
    if (likely(!needs_status(request))) return log.put_request<LogEntry::complete>(request);
    // MPICH leaves the status of an MPI_Isendrecv unset.
    if (!status || request.routine().kind == MPIREQ_KIND_ISENDRECV) {
      return log.put_request<LogEntry::lost>(request);
    }
    if (cancelled.contains(&request)) return log.put_request<LogEntry::cancelled>(request);
    log.put_request<LogEntry::complete_from>(
        request, status->MPI_SOURCE, status->MPI_TAG,
        OwnStatuses::is_ours(arguments.status) || OwnStatuses::is_ours(arguments.statuses));
  }

  void put_results(LogWriter& log, int code) const {
    if (unlikely(code != MPI_SUCCESS)) {
      log.put<LogEntry::refused>();
      // The libraries disagree on which persistent requests are still active.
      for (std::size_t index = 0; index < call.awaited_count; ++index) {
        const track::Request* request = call.awaited_request(index);
        if (request && (action == Action::start || action == Action::ask_complete ||
                        arguments.handles[index] == MPI_REQUEST_NULL)) {
          log.put_request<LogEntry::lost>(*request);
        }
      }
    } else if (action == Action::none) {
      each_reported(call, arguments, [&](std::size_t index, const MPI_Status* status) {
        const track::Request* request = call.awaited_request(index);
        if (request && request->active()) put_completed(log, *request, status);
      });
    } else if (action == Action::free) {
      put_each<LogEntry::free>(log);
    }
  }

  const track::Call& call;
  Action action;
  const Requests& arguments;
  std::set<const track::Request*> cancelled;
};

void put_enter(LogWriter& log, const track::SiteStats& stats, std::uint64_t tick) {
  log.from_thread(*stats.thread);
  log.put<LogEntry::enter>(log.number_of(*stats.site), log.ticks_until(tick));
}

// A loop that does little but poll is logged as one call, from its first poll to the one that
// succeeds. The average lets such a loop lose the processor for a while.
void count_poll(track::PollStreak& polls, std::uint64_t tick) {
  const std::uint64_t microsecond = runtime::ticks_per_microsecond;
  if (polls.count == 0 ||
      (tick - polls.last > 20 * microsecond && tick - polls.first > polls.count * microsecond)) {
    polls = {.first = tick};
  }
  polls.last = tick;
  ++polls.count;
}

template <class Arguments>
bool found_nothing(const track::Call& call, const Arguments& arguments, int code) {
  if constexpr (std::same_as<Arguments, Requests>) {
    if (call.routine().action == Action::ask_complete) return code == 0;
    if (arguments.outcount) return code == MPI_SUCCESS && *arguments.outcount <= 0;
    // A loop may go on testing requests that are all null or inactive.
    bool any_active = code != MPI_SUCCESS;
    for (std::size_t index = 0; !any_active && *arguments.flag && index < call.awaited_count;
         ++index) {
      any_active = call.awaited_request(index) && call.awaited_request(index)->active();
    }
    return !any_active;
  } else if constexpr (requires { arguments.flag; }) {
    return code == MPI_SUCCESS && !*arguments.flag;
  }
  return false;
}

}  // namespace

template <class Arguments>
[[gnu::flatten, gnu::noinline]] void log_entering(const track::Call& call,
                                                  const Arguments& arguments, std::uint64_t tick) {
  const track::SiteStats& stats = call.site_stats();
  if (tick == 0) tick = track::tracing ? runtime::ticks() : stats.thread->polls.last;
  if (stats.routine().is(trait::polls)) return count_poll(stats.thread->polls, tick);
  stats.thread->polls = {.last = tick};
  const CallEntries<Arguments> entries(call, arguments);
  LogWriter log;
  put_enter(log, stats, tick);
  entries.put_arguments(log);
}

template <class Arguments>
[[gnu::flatten, gnu::noinline]] void log_leaving(const track::Call& call,
                                                 const Arguments& arguments, int code,
                                                 std::uint64_t tick, const track::Request* made) {
  const track::SiteStats& stats = call.site_stats();
  track::PollStreak& polls = stats.thread->polls;
  const bool is_poll = stats.routine().is(trait::polls);
  if (is_poll && found_nothing(call, arguments, code)) return;
  CallEntries<Arguments> entries(call, arguments);
  entries.find_results(code);
  LogWriter log;
  if (is_poll) {
    put_enter(log, stats, polls.count > 0 ? polls.first : polls.last);
    entries.put_arguments(log);
    polls.count = 0;
  }
  log.from_thread(*stats.thread);
  entries.put_results(log, code);
  if (made && !made->has(state::flag::shared)) {
    log.put_request<LogEntry::request>(*made);
  }
  // A call that is too quick to be timed ends where it began.
  if (tick == 0) tick = is_poll && track::tracing ? runtime::ticks() : polls.last;
  polls.last = tick;
  log.put<LogEntry::leave>(log.ticks_until(tick));
}

#define MPIREQ_LOGS(Arguments)                                                        \
  template void log_entering(const track::Call&, const Arguments&, std::uint64_t);    \
  template void log_leaving(const track::Call&, const Arguments&, int, std::uint64_t, \
                            const track::Request*)
MPIREQ_LOGS(Message);
MPIREQ_LOGS(Requests);
MPIREQ_LOGS(Collective);
MPIREQ_LOGS(Operation);
MPIREQ_LOGS(Derivation);
MPIREQ_LOGS(Lifecycle);
#undef MPIREQ_LOGS

void log_abandoned(const track::Call& call) {
  if (!track::logging) return;
  const std::uint64_t tick = runtime::ticks();
  LogWriter log;
  if (call.routine().is(trait::polls)) put_enter(log, call.site_stats(), tick);
  log.from_thread(*call.thread);
  log.put<LogEntry::refused>();
  log.put<LogEntry::leave>(log.ticks_until(tick));
}

}  // namespace mpireq::mpi
