#include "interpose/track/exit.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <sys/auxv.h>

#include <cstring>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/mpi_libraries.hpp"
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

// Within libgfortran, an error and the statements that end a program all lead to exit().
bool is_fortran_error(std::span<const state::Frame> callers) {
  constexpr std::string_view deliberate[] = {"_gfortran_stop_", "_gfortran_error_stop_",
                                             "_gfortran_exit_"};
  const auto is_of_runtime = [](const state::Frame& frame) {
    return frame.module && std::strstr(frame.module->path.data(), "/libgfortran");
  };
  const auto end = std::ranges::find_if_not(callers, is_of_runtime);
  return end != callers.begin() &&
         !runtime::begins_with_any(exported_function(end[-1]), deliberate);
}

}  // namespace

std::string_view exported_function(const state::Frame& frame) {
  Dl_info info{};
  for (const runtime::Image& image : runtime::Image::all()) {
    if (!frame.module || image.name() != frame.module->path.data()) continue;
    dladdr(reinterpret_cast<const void*>(image.bias() + frame.offset - 1), &info);
  }
  return info.dli_sname ? info.dli_sname : "";
}

bool is_handling_signal() {
  const runtime::ErrnoAndCancelGuard guard;
  return whole_stack().in_signal_handler;
}

bool examine_exit(bool by_session) {
  const runtime::ErrnoAndCancelGuard guard;
  const Unwound stack = whole_stack();
  const auto callers = callers_of_exit(stack.frames);
  const auto is_in_mpi = [](const state::Frame& frame) { return owner(frame) == Owner::mpi; };
  if (stack.in_signal_handler || (!callers.empty() && is_in_mpi(callers[0]))) return false;
  drop_displaced_requests();
  if (is_fortran_error(callers)) {
    publish(event::Crashed{.cause = "a Fortran runtime error",
                           .hint = "the rank's standard error has the text of the error",
                           .frames = callers,
                           .truncated = stack.truncated});
  }
  if (header->crash[0] != '\0') return true;
  publish(event::ExitedEarly{callers, by_session});
  return std::ranges::none_of(callers, is_in_mpi);  // An error handler may tell of another's death.
}

}  // namespace mpireq::track
