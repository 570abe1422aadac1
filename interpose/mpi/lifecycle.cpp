// The start and the end of tracking, and MPI_Pcontrol.

#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <utility>

#include "interpose/mpi/crashes.hpp"
#include "interpose/mpi/creation.hpp"
#include "interpose/mpi/errors.hpp"
#include "interpose/mpi/handlers.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/mpi/subscribers.hpp"
#include "interpose/mpi/tokens.hpp"
#include "interpose/mpi/world.hpp"
#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/runtime/threads.hpp"
#include "interpose/track/buffers/accesses.hpp"
#include "interpose/track/exit.hpp"
#include "interpose/track/python_exception.hpp"
#include "interpose/track/rank_files.hpp"
#include "interpose/track/regions.hpp"
#include "interpose/track/watchdog.hpp"

namespace mpireq::mpi {
namespace {

using state::End;
using track::header;

const front::Front* loaded_by = nullptr;
std::mutex mutex;  // threads may open and close sessions at once
bool has_started = false;
bool reported = false;
bool exiting = false;

// A call that starts MPI, while it lasts.
struct Start {
  const Routine& routine;
  Caller caller;
  const Session* session;
  // Then all new threads are MPI's. Otherwise any of them may be the program's.
  bool was_only_thread = runtime::is_only_program_thread();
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

// Before MPI can be asked.
track::Identity identity_from_launcher() {
  const auto first_of = [](std::initializer_list<const char*> names, int otherwise) {
    for (const char* name : names) {
      if (const char* value = std::getenv(name)) return std::atoi(value);
    }
    return otherwise;
  };
  const int rank = first_of({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"}, 0);
  const int size = first_of({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}, 1);
  return {.rank = rank, .size = std::max(size, rank + 1), .mpi = loaded_by->library_version};
}

void open_state(const track::Identity& identity) {
  for (const std::string& complaint : runtime::options().complaints) {
    runtime::say_once_per_host(complaint, complaint);
  }
  // A child shares the mapped state, and must leave it alone.
  pthread_atfork(nullptr, nullptr, [] {
    track::this_thread_state = nullptr;
    route(Routed::nothing);
  });
  track::open_rank(identity);
}

void prepare_tracking(const track::Identity& identity) {
  if (!header) open_state(identity);
  has_started = true;
  header->rank = identity.rank;
  header->size = identity.size;
  header->thread_level = identity.thread_level;
  if (track::checking || program_asks_for_details()) identity_wanted = true;
  mark_unseen_calls(*loaded_by);
  learn_error_classes();
  watch_for_fatal_errors();
  if (!track::checking && !track::tracing) return;
  runtime::Mutex::favour_this_thread();
  track::create_event_log();
  track::current_thread_state();  // so that it is sampled from now on
  if (!track::checking) return;
  start_tokens(takes_every_handle(*loaded_by) && !track::misses_completions());
  track::listen_to_accesses(*loaded_by->accesses);
}

void start_tracking(Start& start) {
  if (std::exchange(start.tracked, true)) return;
  const Session* session = start.session;
  const runtime::ErrnoAndCancelGuard guard;
  const std::lock_guard lock(mutex);
  const bool was_open = world_is_open();
  world_opened(session);
  // A session may follow MPI_Finalize.
  if (header && !was_open) header->finalizing = 0;
  if (std::exchange(reported, false)) track::withdraw_report();
  if (!has_started) {
    prepare_tracking(ask_identity(session != nullptr));
  } else if (!was_open) {
    track::misses_handles = true;  // some routines may be called between two sessions
  }
  if (session) header->thread_level = 3;
  if (!session) register_predefined_communicators();
  if (was_open) return;
  header->end = End::running;
  publish(event::MpiStarted{start.routine, start.caller});
  track::start_watchdog(start.was_only_thread ? runtime::other_threads() : std::vector<pid_t>());
  if (runtime::options().stacks) watch_for_crashes(*loaded_by->signals);
  route(Routed::everything);
}

// A sys.excepthook or an atexit function may end MPI before our own atexit function has run.
void before_call_that_ends_mpi(Caller caller) {
  if (!track::watches_python_exit()) return;
  guarded([&] {
    const runtime::ErrnoAndCancelGuard guard;
    if (track::owner(track::ModuleCache().frame(caller.return_address)) == track::Owner::mpi4py) {
      track::publish_python_exception();
    }
  });
}

void report() {
  reported = true;
  guarded([] {
    mark_unseen_calls(*loaded_by);
    track::drop_displaced_requests();
    publish(event::Finalized{});
  });
  track::write_final_report();
}

// A program may open a new session after closing its last, so then the report waits for the exit.
void stop_tracking(bool for_good, std::uint64_t shutdown_ticks) {
  const runtime::ErrnoAndCancelGuard guard;
  const std::lock_guard lock(mutex);
  if (world_is_open() || reported) return;
  route(Routed::closed);
  track::stop_watchdog();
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
  if (!has_started) header->end = End::finalized;  // as it has nothing to finalize
  if (header->end == End::finalized) return guarded(report);
  // A later destructor may yet call MPI_Finalize, or close the last session.
  if (header->end == End::running) {
    before_deliberate_end();
    guarded([] {
      mark_unseen_calls(*loaded_by);
      header->end_forced = !track::examine_exit(!is_initialized());
    });
    header->end = End::exit_called;
  }
  track::update_times();
  track::save_state_now();
  on_exit(after_all_destructors, nullptr);
}

// A forked child routes nothing, and must leave the state alone.
void mark_region(const char* name) {
  if (current_routing == Routed::nothing) return;
  guarded([&] { name ? track::begin_region(name) : track::end_region(); });
}

}  // namespace

void with_state(runtime::FunctionRef<void> work) {
  const runtime::ErrnoAndCancelGuard guard;
  const std::lock_guard lock(mutex);
  if (!header) open_state(identity_from_launcher());
  const End end = header->end;
  const bool was_reported = std::exchange(reported, false);
  if (was_reported) track::withdraw_report();
  header->end = end;
  work();
  was_reported ? report() : track::update_state_files(false);
}

bool start_within_init() {
  int initialized = 0;
  if (current_start) direct.Initialized(&initialized);
  if (initialized) guarded([] { start_tracking(*current_start); });
  return initialized && !track::gave_up;
}

int initialize(const Routine& routine, Caller caller, const Lifecycle& arguments, Forward forward) {
  Start start{routine, caller, arguments.session_variable};
  const bool tool_beneath = real.Init != direct.Init || real.Init_thread != direct.Init_thread;
  const bool listens = tool_beneath && !has_started && !arguments.session_variable;
  const auto route_unless_open = [](Routed routed) {
    const std::lock_guard lock(mutex);
    if (!world_is_open()) route(routed);
  };
  if (listens) current_start = &start;
  route_unless_open(listens ? Routed::communicators : Routed::lifecycle);
  const int result = forward();
  current_start = nullptr;
  if (result != MPI_SUCCESS) {
    route_unless_open(Routed::closed);
    return result;
  }
  guarded([&] {
    start_tracking(start);
    const runtime::ErrnoAndCancelGuard guard;
    if (runtime::options().stacks) track::watch_python_exit();
  });
  return result;
}

int finalize(const Routine& routine, Caller caller, const Lifecycle& arguments, Forward forward) {
  if (!has_started || reported) return forward();
  before_call_that_ends_mpi(caller);
  // Attribute destructors may still make requests within the call, so the report comes after it.
  const Session session = arguments.session_variable ? *arguments.session_variable : Session{};
  const Session* closing = arguments.session_variable ? &session : nullptr;
  std::uint64_t calls_before = 0;
  std::uint64_t shutdown_ticks = 0;
  const auto succeeded = [&](Scope& scope) {
    world_closed(closing);
    // MPI's own shutdown would top the profile of any short run. If the program did no work in it,
    // the run ends where it began.
    if (arguments.session_variable || world_is_open() || scope.thread.calls != calls_before + 1)
      return;
    shutdown_ticks = scope.ticks;
    const state::Profile& all = scope.profile;
    scope.profile = {.calls = all.calls, .work_ticks = all.work_ticks, .follows = all.follows};
  };
  if (!arguments.session_variable) guarded(track::end_all_regions);
  guarded([] { drop_spent_tokens(true); });
  const int result = intercept(
      routine, caller, arguments, forward, [&](Scope& scope) { calls_before = scope.thread.calls; },
      succeeded);
  guarded([] { drop_spent_tokens(false); });         // those that callbacks ended
  if (result == MPI_SUCCESS) world_closed(closing);  // also after a fault of ours
  guarded([&] { stop_tracking(!arguments.session_variable, shutdown_ticks); });
  return result;
}

int abort_job(const Routine& routine, Caller caller, const Lifecycle& arguments, Forward forward) {
  before_deliberate_end();
  before_call_that_ends_mpi(caller);
  const auto before = [&](Scope&) {
    track::update_times();
    header->end_code = arguments.code;
    header->end_forced = track::is_handling_signal();
    header->end = End::abort_called;
  };
  const auto save_and_forward = [&] {
    track::save_state_now();
    guarded(track::say_unsaved_findings);
    return forward();
  };
  return intercept(routine, caller, arguments, save_and_forward, before, [](Scope&) {});
}

// The levels from 0 to 4 are mpiP's.
void ProfileControl::on(const event::Before<calls::Pcontrol>& call) {
  track::current_thread_state();  // so that its work counts from here, if this is its first call
  track::control_regions(call.level, second_argument);
  if (call.level == 0 || call.level == 1) track::pause_profile(call.level == 0);
  if (call.level == 2) track::reset_profile();
  if (call.level == 3 || call.level == 4) {
    track::update_times();
    track::write_snapshot();
  }
}

extern "C" [[gnu::visibility("default")]] const front::BackEnd* mpireq_open_back_end(
    const front::Front& front) {
  static constexpr front::BackEnd back_end{query, mark_region, track::notice_unloading,
                                           before_longjmp, before_unwrapped_call};
  try {
    runtime::notice_checkers();
    if (std::string_view(front.version) != MPIREQ_VERSION_STRING ||
        front.count != std::size(format::routines) || !load_library(front)) {
      return nullptr;
    }
    loaded_by = &front;
    prepare_routes(front);
  } catch (const std::exception&) {
    return nullptr;
  }
  route(Routed::closed);
  return &back_end;
}

}  // namespace mpireq::mpi
