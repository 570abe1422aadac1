#include "interpose/mpi/errors.hpp"

#include "interpose/mpi/completed.hpp"
#include "interpose/mpi/crashes.hpp"
#include "interpose/mpi/failed_requests.hpp"
#include "interpose/mpi/subscribers.hpp"
#include "interpose/track/rank_files.hpp"
#include "interpose/track/watchdog.hpp"

namespace mpireq::mpi {
namespace {

// A collective that MPI refused took no place in the communicator's order.
void uncount_collective(track::SiteStats& stats, int error_class) {
  const int refusals[] = {MPI_ERR_BUFFER, MPI_ERR_COUNT, MPI_ERR_TYPE,
                          MPI_ERR_ROOT,   MPI_ERR_OP,    MPI_ERR_ARG};
  track::Communicator* communicator = stats.cached[0].communicator;
  if (!communicator || !stats.routine().is(trait::collective) ||
      std::ranges::count(refusals, error_class) == 0) {
    return;
  }
  --communicator->collectives.atomic();
  stats.last[0].tag = state::absent;
}

void doubt_message_counts(const track::SiteStats& stats) {
  for (const track::ArgumentCache& cached : stats.cached) {
    if (cached.traffic) cached.traffic->inexact = 1;
  }
}

// Whether MPI accepted the call is never known.
void call_abandoned(const track::Call& call) {
  const track::SiteStats& stats = call.site_stats();
  doubt_message_counts(stats);
  if (stats.logged) log_abandoned(call);
  // Later collectives are paired by their numbers, and so are the communicators that they make.
  if (!stats.counted || !stats.routine().is(trait::collective)) return;
  track::mark_incomplete(fmt::format("{} was left by a jump or an exception", stats.routine().name),
                         state::unseen::other_calls);
}

}  // namespace

void call_unwound(track::Call& call, const MPI_Request* handles) {
  if (call.routine().is(trait::completes)) completion_interrupted(call, handles);
  call_abandoned(call);
}

void before_longjmp() {
  abandon_current_call();
  withdraw_abort();
  track::Call* call = track::this_thread_state ? track::this_thread_state->first_call : nullptr;
  for (; call && call->busy != 0; call = call->next()) {
    if (!call->under_way()) continue;
    guarded([&] { call_abandoned(*call); });
    call->busy = call->busy | state::Call::maybe_left;
    // MPI may have ended any of them, and the wrapper may never learn of it.
    if (call->routine().is(trait::completes)) doubt_requests(*call, false);
    if (const auto* left = std::exchange(call->before_jump, nullptr)) guarded(*left);
  }
}

void call_failed(const track::Call& call, int code) {
  doubt_message_counts(call.site_stats());
  int error_class = code;
  real.Error_class(code, &error_class);
  uncount_collective(call.site_stats(), error_class);
  publish(event::CallFailed{call, error_class, false});
}

void call_is_fatal(int error_class) {
  if (track::header->end != state::End::running) return;
  track::update_times();
  const track::Call* call =
      track::this_thread_state ? track::this_thread_state->innermost_call() : nullptr;
  const auto failures = call ? failed_requests(*call, error_class) : std::vector<FailedRequest>();
  track::header->end_forced =
      may_follow_a_death(failures.empty() ? error_class : failures.front().error_class);
  track::header->end = state::End::mpi_error;
  if (call) {
    publish(event::CallFailed{*call, error_class, true});
  } else if (track::current_call.routine) {
    publish(event::LocalCallFailed{error_class, true});
  }
  track::save_state_now();
  track::say_unsaved_findings();
}

}  // namespace mpireq::mpi
