#include "interpose/track/exit.hpp"

#include <gnu/libc-version.h>
#include <sys/auxv.h>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/track/events.hpp"
#include "interpose/track/request_lifecycle.hpp"

namespace mpireq::track {
namespace {

[[gnu::noinline]] Unwound whole_stack() {
  ModuleCache modules;
  return unwind(exit_routine, MPIREQ_CALLER, runtime::deepest_stack, modules);
}

// Those from the caller of exit() on. None after a return from main.
std::span<const state::Frame> callers_of_exit(std::span<const state::Frame> frames) {
  ModuleCache modules;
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

}  // namespace

bool is_handling_signal() {
  const runtime::ErrnoAndCancelGuard guard;
  return whole_stack().in_signal_handler;
}

bool examine_exit(bool by_session) {
  const runtime::ErrnoAndCancelGuard guard;
  const Unwound stack = whole_stack();
  const auto callers = callers_of_exit(stack.frames);
  const auto is_of_mpi = [](const state::Frame& frame) { return owner(frame) == Owner::mpi; };
  if (stack.in_signal_handler || (!callers.empty() && is_of_mpi(callers[0]))) return false;
  drop_displaced_requests();
  publish(event::ExitedEarly{callers, by_session});
  return std::ranges::none_of(callers, is_of_mpi);  // An error handler may tell of another's death.
}

}  // namespace mpireq::track
