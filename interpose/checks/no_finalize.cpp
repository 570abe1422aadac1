#include "interpose/checks/no_finalize.hpp"

#include <fmt/format.h>
#include <gnu/libc-version.h>
#include <sys/auxv.h>

#include "interpose/checks/findings.hpp"
#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/track/request_lifecycle.hpp"

namespace mpireq::checks {
namespace {

using track::Owner;

constexpr track::Routine exit_routine{"exit", 0, 0};

const track::Routine* start_routine = nullptr;
state::Frame start_frame{};

[[gnu::noinline]] track::Unwound whole_stack() {
  track::ModuleCache modules;
  return track::unwind(exit_routine, MPIREQ_CALLER, runtime::deepest_stack, modules);
}

// Those from the caller of exit() on. None after a return from main.
std::span<const state::Frame> callers_of_exit(std::span<const state::Frame> frames) {
  track::ModuleCache modules;
  const auto module_at = [&](std::uintptr_t address) { return modules.frame(address + 1).module; };
  const state::Module* runtime_modules[] = {module_at(runtime::bits(&gnu_get_libc_version)),
                                            module_at(getauxval(AT_BASE))};
  const auto in_runtime = [&](const state::Frame& frame) {
    return std::ranges::count(runtime_modules, frame.module) != 0;
  };
  const auto first =
      std::find_if_not(std::ranges::find_if(frames, in_runtime), frames.end(), in_runtime);
  frames = {first, frames.end()};
  return frames.size() > 1 ? frames : frames.first(0);  // the last is _start
}

// The call of exit() if there was one; else the last MPI call; else the one that started MPI.
Diagnostic diagnose_exit(std::span<const state::Frame> callers, const char* missing_call) {
  const auto message = [&](const char* where) {
    return fmt::format("the rank exited without {}{}", missing_call, where);
  };
  const std::size_t depth = runtime::options().stack_depth;
  const track::ThreadState* thread = track::this_thread_state;
  const state::SiteStats* last = thread ? thread->first_call->stats.get() : nullptr;
  const bool in_python = !callers.empty() && track::owner(callers.front()) == Owner::mpi4py;
  if (!callers.empty() && !in_python) {
    return {"no-finalize"_check,
            &track::intern_site(exit_routine, callers.first(std::min(depth, callers.size())),
                                callers.size() > depth),
            message("")};
  }
  if (last && !last->site->internal) {
    return {"no-finalize"_check, last->site, message(", after this last MPI call")};
  }
  const bool has_line = track::owner(start_frame) == Owner::program;
  return {"no-finalize"_check,
          &track::intern_site(*start_routine, {&start_frame, has_line ? 1U : 0U}, false),
          message("")};
}

}  // namespace

void remember_start(const track::Routine& routine, track::Caller caller) {
  start_routine = &routine;
  start_frame = track::ModuleCache().frame(caller.return_address);
}

bool is_handling_signal() {
  const runtime::ErrnoAndCancelGuard guard;
  return whole_stack().in_signal_handler;
}

bool check_exit(bool by_session) {
  const runtime::ErrnoAndCancelGuard guard;
  const track::Unwound stack = whole_stack();
  const auto callers = callers_of_exit(stack.frames);
  const auto is_of_mpi = [](const state::Frame& frame) {
    return track::owner(frame) == Owner::mpi;
  };
  if (stack.in_signal_handler || (!callers.empty() && is_of_mpi(callers[0])) || !start_routine) {
    return false;
  }
  track::drop_displaced_requests();
  record(diagnose_exit(callers, by_session ? "MPI_Session_finalize" : "MPI_Finalize"));
  return std::ranges::none_of(callers, is_of_mpi);  // An error handler may tell of another's death.
}

}  // namespace mpireq::checks
