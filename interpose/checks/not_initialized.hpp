// not-initialized: a call that needs MPI comes before MPI_Init or after MPI_Finalize.
#pragma once

#include "interpose/mpi/handlers.hpp"
#include "interpose/mpi/invocation.hpp"
#include "interpose/mpi/world.hpp"

namespace mpireq::checks::not_initialized {

// Each rewrites the rank's report twice.
inline constexpr int most_calls = 16;

inline void report(const char* when, std::string_view hint = "") {
  record_misuse({"not-initialized"_check, &current_site(),
                 fmt::format("{} was called {}", current_call.routine->name, when), hint});
}

struct Subscriber : AtLevel<Level::always> {
  static inline std::atomic<int> calls;

  static void on(const event::CalledWithoutMpi& called) {
    const Routine& routine = called.call.routine;
    int initialized = 0;
    int finalized = 0;
    mpi::direct.Initialized(&initialized);
    mpi::direct.Finalized(&finalized);
    // Another tool has started MPI, and bypassed mpireq.
    if (initialized && !finalized) return mpi::route(mpi::Routed::lifecycle);
    if ((routine.is(trait::starts) && !finalized) || ++calls > most_calls) return;
    mpi::with_state([&] {
      if (routine.is(trait::starts)) {
        report("after MPI_Finalize", "a process can start MPI only once; finalize it last of all");
      } else if (finalized) {
        report("after MPI_Finalize");
      } else if (header->end == state::End::finalized) {
        report("after the last MPI_Session_finalize");
      } else {
        report("before MPI_Init", "call MPI_Init first; a global's constructor runs before main");
      }
    });
  }

  // This library has let it pass.
  static void on(const event::ReturnedWithoutMpi& /*unused*/) {
    mpi::with_state([] { current_call.misuse->severity = Severity::warning; });
  }

  static void on(const event::Calling& calling) {
    if (!calling.call.routine.is(trait::starts) || !mpi::is_initialized()) return;
    report("a second time", "a process can start MPI only once; ask MPI_Initialized first");
  }
};

}  // namespace mpireq::checks::not_initialized
