// The state that all threads of a rank share: its header, notes, files and profile switch.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "report/format/state_layout.hpp"

namespace mpireq::track {

struct Identity {
  int rank = 0;
  int size = 1;
  int thread_level = 0;
  std::string mpi;
};

// Valid from open_rank() on.
inline state::Header* header = nullptr;

// --check. It is set before any call is tracked.
inline bool checking = false;
// --trace. Under --check alone, the event log has only the times that the profile takes anyway.
inline bool tracing = false;

inline std::uint64_t run_start_tick = 0;

// Creates the state and its files.
void open_rank(const Identity& identity);

std::uint64_t elapsed_ns();  // since open_rank()

// Brings the header's times up to now, and returns elapsed_ns().
std::uint64_t update_times();

// Turns the rank's clock back over what has just passed. Only while no other thread reads it.
void leave_out_of_times(std::uint64_t ticks);

// Adds a line to the report, once however often it is called: a limit reached, a check left out.
void note(std::string_view text);

// Some calls reached MPI without the tool's seeing them, so from now on it cannot tell a stale
// handle, or after unseen completions a leak, from a call that it missed.
void mark_incomplete(std::string_view reason, std::uint8_t unseen = state::unseen::completions);

inline bool misses_completions() { return (header->incomplete & state::unseen::completions) != 0; }

// MPI_Pcontrol.
inline constinit Relaxed<bool> profile_paused;
void pause_profile_clock(bool paused);
void restart_profile_clock();

}  // namespace mpireq::track
