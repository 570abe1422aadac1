#include "interpose/mpi/lifecycle.hpp"

#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <utility>

#include "interpose/check_mode/layer.hpp"
#include "interpose/checks/growth.hpp"
#include "interpose/checks/no_finalize.hpp"
#include "interpose/checks/watchdog.hpp"
#include "interpose/mpi/creation.hpp"
#include "interpose/mpi/fatal_errors.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/mpi/query.hpp"
#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/runtime/threads.hpp"
#include "interpose/track/rank_files.hpp"

namespace mpireq::mpi {
namespace {

using state::End;
using track::header;

const front::Front* loaded_by = nullptr;
std::mutex mutex;  // threads may open and close sessions at once
bool reported = false;
bool exiting = false;

// A call that starts MPI, while it lasts.
struct Start {
  const Routine& routine;
  Caller caller;
  const Session* session;
  // Then all new threads are MPI's. Otherwise any of them may be the program's.
  bool was_only_thread = runtime::count_threads() == 1;
  bool tracked = false;
};
constinit thread_local Start* current_start = nullptr;

track::Identity ask_identity(bool by_session) {
  track::Identity identity{.thread_level = 3, .mpi = loaded_by->library_version};
  MPI_Group world = world_group();
  real.Group_rank(world, &identity.rank);
  real.Group_size(world, &identity.size);
  real.Group_free(&world);
  int level = MPI_THREAD_MULTIPLE;
  if (!by_session) real.Query_thread(&level);
  if (level == MPI_THREAD_SINGLE) identity.thread_level = 0;
  if (level == MPI_THREAD_FUNNELED) identity.thread_level = 1;
  if (level == MPI_THREAD_SERIALIZED) identity.thread_level = 2;
  return identity;
}

void open_state(bool by_session) {
  for (const std::string& complaint : runtime::options().complaints) {
    runtime::say_once_per_host(complaint, complaint);
  }
  // A child shares the mapped state, and must leave it alone.
  pthread_atfork(nullptr, nullptr, [] {
    track::this_thread_state = nullptr;
    route(Routed::nothing);
  });
  track::open_rank(ask_identity(by_session));
  track::on_new_peak = checks::check_growth;
  if (runtime::options().check || program_asks_for_details()) identity_wanted = true;
  mark_unseen_calls(*loaded_by);
  learn_error_classes();
  watch_for_fatal_errors();
  if (runtime::options().check) check_mode::install(*loaded_by);
}

void start_tracking(Start& start) {
  if (std::exchange(start.tracked, true)) return;
  const Session* session = start.session;
  const runtime::ErrnoAndCancelGuard guard;
  const std::lock_guard lock(mutex);
  const bool was_open = world_is_open();
  world_opened(session);
  // A session may follow MPI_Finalize.
  if (std::exchange(reported, false)) track::withdraw_report();
  if (!header) open_state(session != nullptr);
  if (session) header->thread_level = 3;
  if (!session) register_predefined_communicators();
  if (was_open) return;
  header->end = End::running;
  header->finalizing = 0;
  checks::remember_start(start.routine, start.caller);
  checks::start_watchdog(start.was_only_thread ? runtime::other_threads() : std::vector<pid_t>());
  route(Routed::everything);
}

void report() {
  reported = true;
  guarded([] {
    mark_unseen_calls(*loaded_by);
    track::drop_displaced_requests();
  });
  track::write_final_report();
}

// A program may open a new session after closing its last, so then the report waits for the exit.
void stop_tracking(bool for_good, std::uint64_t shutdown_ticks) {
  const runtime::ErrnoAndCancelGuard guard;
  const std::lock_guard lock(mutex);
  if (world_is_open() || reported) return;
  route(Routed::lifecycle);
  checks::stop_watchdog();
  track::leave_out_of_times(shutdown_ticks);
  track::update_times();
  header->end = End::finalized;
  for_good || exiting ? report() : track::update_state_files(false);
}

void after_all_destructors(int /*status*/, void* /*unused*/) {
  if (header->end != End::exit_called || reported) return;
  guarded([] {
    if (!track::say_unsaved_findings() && !header->end_forced) track::point_to_findings();
  });
}

[[gnu::destructor]] void at_exit() {
  exiting = true;
  if (!header || header->pid != getpid() || reported) return;
  if (header->end == End::finalized) return guarded(report);
  // A later destructor may yet call MPI_Finalize, or close the last session.
  if (header->end == End::running) {
    guarded([] {
      mark_unseen_calls(*loaded_by);
      header->end_forced = !checks::check_exit(!is_initialized());
    });
    header->end = End::exit_called;
  }
  track::update_times();
  checks::save_state_now();
  on_exit(after_all_destructors, nullptr);
}

void before_longjmp() {
  if (!track::this_thread_state || track::this_thread_state->first_call->busy == 0) return;
  for (const track::Call* call = track::this_thread_state->first_call; call; call = call->next()) {
    if (call->under_way()) guarded([&] { call_abandoned(*call); });
  }
  track::this_thread_state->notice_jump();
  check_mode::JumpListener::notify_all();
}

}  // namespace

bool start_within_init() {
  int initialized = 0;
  if (current_start) direct.Initialized(&initialized);
  if (initialized) guarded([] { start_tracking(*current_start); });
  return initialized && !gave_up;
}

int initialize(const Routine& routine, Caller caller, Lifecycle arguments, Forward forward) {
  Start start{routine, caller, arguments.session};
  const bool tool_beneath = real.Init != direct.Init || real.Init_thread != direct.Init_thread;
  const bool listens = tool_beneath && !header && !arguments.session;
  if (listens) {
    current_start = &start;
    route(Routed::communicators);
  }
  const int result = forward();
  current_start = nullptr;
  if (result == MPI_SUCCESS) guarded([&] { start_tracking(start); });
  return result;
}

int finalize(const Routine& routine, Caller caller, Lifecycle arguments, Forward forward) {
  if (!header || reported) return forward();
  // Attribute destructors may still make requests within the call, so the report comes after it.
  const Session session = arguments.session ? *arguments.session : Session{};
  const Session* closing = arguments.session ? &session : nullptr;
  std::uint64_t calls_before = 0;
  std::uint64_t shutdown_ticks = 0;
  const auto succeeded = [&](Scope& scope) {
    world_closed(closing);
    // MPI's own shutdown would top the profile of any short run. If the program did no work in it,
    // the run ends where it began.
    if (arguments.session || world_is_open() || scope.thread.calls != calls_before + 1) return;
    shutdown_ticks = scope.ticks;
    scope.profile = {.calls = scope.profile.calls};
  };
  const int result = intercept(
      routine, caller, [&](Scope& scope) { calls_before = scope.thread.calls; }, forward,
      succeeded);
  if (result == MPI_SUCCESS) world_closed(closing);  // also after a fault of ours
  guarded([&] { stop_tracking(!arguments.session, shutdown_ticks); });
  return result;
}

int abort_job(const Routine& routine, Caller caller, Lifecycle arguments, Forward forward) {
  const auto before = [&](Scope&) {
    track::update_times();
    header->end_code = arguments.code;
    header->end_forced = checks::is_handling_signal();
    header->end = End::abort_called;
  };
  const auto save_and_forward = [&] {
    checks::save_state_now();
    guarded(track::say_unsaved_findings);
    return forward();
  };
  return intercept(routine, caller, before, save_and_forward, [](Scope&) {});
}

// The levels are mpiP's.
int control_profile(const Routine& /*routine*/, Caller /*caller*/, Lifecycle arguments,
                    Forward forward) {
  guarded([&] {
    if (arguments.code == 0 || arguments.code == 1) track::pause_profile(arguments.code == 0);
    if (arguments.code == 2) track::reset_profile();
    if (arguments.code == 3 || arguments.code == 4) {
      track::update_times();
      track::write_snapshot();
    }
  });
  return forward();
}

extern "C" [[gnu::visibility("default")]] const front::BackEnd* mpireq_open_back_end(
    const front::Front& front) {
  static constexpr front::BackEnd back_end{query, track::notice_unloading, before_longjmp,
                                           before_unwrapped_call};
  try {
    runtime::notice_checkers();
    if (std::string_view(front.version) != MPIREQ_VERSION_STRING || !load_library(front)) {
      return nullptr;
    }
    loaded_by = &front;
    prepare_routes(front);
  } catch (const std::exception&) {
    return nullptr;
  }
  route(Routed::lifecycle);
  return &back_end;
}

}  // namespace mpireq::mpi
