#include "interpose/mpi/lifecycle.hpp"

#include <unistd.h>

#include <mutex>

#include "interpose/check_mode/layer.hpp"
#include "interpose/checks/growth.hpp"
#include "interpose/checks/watchdog.hpp"
#include "interpose/mpi/creation.hpp"
#include "interpose/mpi/fatal_errors.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/mpi/query.hpp"
#include "interpose/runtime/discreet.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/track/rank_files.hpp"

namespace mpireq::mpi {
namespace {

using state::End;
using track::header;

const front::Front* loaded_by = nullptr;
std::mutex mutex;  // threads may open and close sessions at once
bool reported = false;
bool exiting = false;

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
  track::open_rank(ask_identity(by_session));
  track::on_new_peak = checks::check_growth;
  if (runtime::options().check || program_asks_for_details()) identity_wanted = true;
  admit_blind_spots(*loaded_by);
  watch_for_fatal_errors();
  if (runtime::options().check) check_mode::install(*loaded_by);
  // A child shares the mapped state, and must leave it alone.
  pthread_atfork(nullptr, nullptr, [] { route(Routed::nothing); });
}

void start_tracking(const Session* session, std::uint64_t new_threads) {
  const runtime::Discreet discreet;
  const std::lock_guard lock(mutex);
  const bool was_open = world_is_open();
  world_opened(session);
  reported = false;  // A session may follow MPI_Finalize. Its report then replaces the first.
  if (!header) open_state(session != nullptr);
  if (session) header->thread_level = 3;
  if (!session) register_predefined_communicators();
  if (was_open) return;
  header->end = End::running;
  checks::start_watchdog(new_threads);
  route(Routed::everything);
}

void report() {
  reported = true;
  track::drop_displaced_requests();
  const bool has_findings = track::write_final_report();
  // Around a launcher, mpireq-run shows the whole summary.
  if (runtime::options().run.empty() && has_findings) {
    runtime::say_once_per_host("findings", "there are findings; see: " + track::view_command());
  }
}

// A program may open a new session after closing its last, so then the report waits for the exit.
void stop_tracking(bool for_good, std::uint64_t shutdown_ticks) {
  const runtime::Discreet discreet;
  const std::lock_guard lock(mutex);
  if (world_is_open() || reported) return;
  route(Routed::lifecycle);
  checks::stop_watchdog();
  track::leave_out_of_times(shutdown_ticks);
  track::update_times();
  header->end = End::finalized;
  if (for_good || exiting) report();
}

[[gnu::destructor]] void at_exit() {
  exiting = true;
  if (!header || header->pid != getpid() || reported) return;
  if (header->end == End::finalized) return guarded(report);
  // A later destructor may yet call MPI_Finalize, or close the last session.
  if (header->end == End::running) header->end = End::exit_called;
  track::update_times();
}

}  // namespace

int initialize(const Routine& /*routine*/, Caller /*caller*/, Lifecycle arguments,
               Forward forward) {
  const std::uint64_t threads = checks::count_threads();
  const int result = forward();
  if (result != MPI_SUCCESS) return result;
  guarded(
      [&] { start_tracking(arguments.session, runtime::span(threads, checks::count_threads())); });
  return result;
}

int finalize(const Routine& routine, Caller caller, Lifecycle arguments, Forward forward) {
  if (!header || reported) return forward();
  // Attribute destructors may still make requests within the call, so the report comes after it.
  const Session session = arguments.session ? *arguments.session : Session{};
  std::uint64_t calls_before = 0;
  std::uint64_t shutdown_ticks = 0;
  const auto succeeded = [&](Scope& scope) {
    world_closed(arguments.session ? &session : nullptr);
    // MPI's own shutdown would top the profile of any short run. If the program did no work in it,
    // the run ends where it began.
    if (arguments.session || world_is_open() || scope.lane.calls != calls_before + 1) return;
    shutdown_ticks = scope.ticks;
    scope.profile = {.calls = scope.profile.calls};
  };
  const int result = intercept(
      routine, caller, [&](Scope& scope) { calls_before = scope.lane.calls; }, forward, succeeded);
  guarded([&] { stop_tracking(!arguments.session, shutdown_ticks); });
  return result;
}

int abort_job(const Routine& routine, Caller caller, Lifecycle arguments, Forward forward) {
  const auto before = [&](Scope&) {
    track::update_times();
    header->end_code = arguments.code;
    header->end = End::abort_called;
  };
  return intercept(routine, caller, before, forward, [](Scope&) {});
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
  static constexpr front::BackEnd back_end{query, track::notice_unloading, before_unwrapped_call};
  try {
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
