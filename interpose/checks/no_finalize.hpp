// no-finalize: a rank exits, of its own accord, while MPI is still initialised.
#pragma once

#include "interpose/runtime/options.hpp"
#include "interpose/track/exit.hpp"
#include "interpose/track/findings.hpp"

namespace mpireq::checks::no_finalize {

struct Subscriber : AtLevel<Level::always> {
  static inline const Routine* start_routine = nullptr;
  static inline state::Frame start_frame{};

  static void on(const event::MpiStarted& start) {
    start_routine = &start.routine;
    start_frame = ModuleCache().frame(start.caller.return_address);
  }

  // At the call of exit() if there was one; else the last MPI call; else the one that started MPI.
  static void on(const event::ExitedEarly& exited) {
    const auto report = [&](const state::Site& site, const char* where) {
      record({"no-finalize"_check, &site,
              fmt::format("the rank exited without {}{}",
                          exited.by_session ? "MPI_Session_finalize" : "MPI_Finalize", where)});
    };
    const auto& callers = exited.callers;
    const std::size_t depth = std::min<std::size_t>(runtime::options().stack_depth, callers.size());
    const auto* last = this_thread_state ? this_thread_state->first_call->stats.get() : nullptr;
    if (!callers.empty() && owner(callers.front()) != Owner::mpi4py) {
      report(intern_site(exit_routine, callers.first(depth), callers.size() > depth), "");
    } else if (last && !last->site->internal) {
      report(*last->site, ", after this last MPI call");
    } else if (start_routine) {
      const bool has_line = owner(start_frame) == Owner::program;
      report(intern_site(*start_routine, {&start_frame, has_line ? 1U : 0U}, false), "");
    }
  }
};

}  // namespace mpireq::checks::no_finalize
