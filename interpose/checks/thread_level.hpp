// thread-level: a call from a thread, or two calls at once, that the level provided forbids.
#pragma once

#include "interpose/mpi/calls.hpp"

namespace mpireq::checks::thread_level {

enum : std::uint8_t { single, funneled, serialized, multiple };
inline constexpr std::array level_names{"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED",
                                        "MPI_THREAD_SERIALIZED"};

inline constinit thread_local bool is_main_thread = false;

inline Diagnostic diagnostic_for(const Routine& routine, std::string_view how, const char* needed) {
  return {"thread-level"_check, &current_site(),
          fmt::format("{} was called {}, which needs {}; the level provided is {}", routine.name,
                      how, needed, level_names.at(header->thread_level)),
          "", routine.is(trait::harmless) ? Severity::warning : Severity::error};
}

struct Subscriber : AtLevel<Level::always> {
  // Under MPI_THREAD_SERIALIZED: the last to enter a call that shows while it lasts.
  static inline std::atomic<const ThreadState*> last_caller;
  // MPICH's streams and thread communicators have rules of their own.
  static inline Relaxed<bool> has_extensions;

  static void on(const event::MpiStarted& /*unused*/) {
    is_main_thread = true;
    if (header->thread_level == serialized) last_caller = &current_thread_state();
  }

  template <mpi::one_of<mpi::calls::X_Threadcomm_init, mpi::calls::X_Stream_create> Call>
  static void on(const event::Before<Call>& /*unused*/) {
    has_extensions = true;
  }

  static void on(const event::Calling& calling) {
    const Routine& routine = calling.call.routine;
    if (header->thread_level >= serialized && !is_main_thread && routine.is(trait::lifecycle) &&
        calling.call.parameters.empty()) {
      record({"thread-level"_check, &current_site(),
              "MPI_Finalize was called by a thread other than the one that called MPI_Init",
              "start and finalize MPI in one thread", Severity::warning});
    }
    if (header->thread_level == multiple || has_extensions || routine.is(trait::anytime)) return;
    if (header->thread_level == serialized) return check_overlap(calling.call);
    if (is_main_thread) return;
    record(diagnostic_for(routine, "by a thread other than the one that called MPI_Init",
                          "at least MPI_THREAD_SERIALIZED"));
  }

  static void check_overlap(mpi::Invocation& call) {
    if (!is_main_thread && !mpi::sees_every_call.atomic().exchange(true)) {
      mpi::route(mpi::Routed::everything);
    }
    if (!mpi::sees_every_call) return;
    call.repeatable = false;
    const ThreadState* other = last_caller;
    const Call* other_call = other == this_thread_state ? nullptr : other->innermost_call();
    if (other_call) {
      Diagnostic diagnostic = diagnostic_for(
          call.routine, fmt::format("while another thread was in {}", other_call->routine().name),
          "MPI_THREAD_MULTIPLE");
      diagnostic.related = {{"other", other_call->site_stats().site}};
      record(diagnostic);
    } else if (other != this_thread_state && !call.routine.is(trait::local)) {
      last_caller = &current_thread_state();
    }
  }
};

}  // namespace mpireq::checks::thread_level
