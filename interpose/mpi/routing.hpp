// Points the front's jumps at the wrappers, or past them.
#pragma once

#include <exception>
#include <span>

#include "interpose/front/interface.hpp"
#include "report/format/relaxed.hpp"

namespace mpireq::mpi {

// Each includes those before it. The third is for another tool's calls within MPI_Init.
enum class Routed : std::uint8_t { nothing, lifecycle, communicators, everything };

struct Binding {
  const char* name;  // "PMPI_X"
  void* wrapper;
  void** real;
  Routed from;  // which stage on
};

// Generated. The second are routines that take a request, but that the table of routines lacks.
extern const std::span<const Binding> bindings;
extern const std::span<const char* const> unwrapped_routines;

// Generated, from the whole table: those that take a handle, or that complete operations otherwise.
extern const std::span<const char* const> routines_that_end_requests;

void prepare_routes(const front::Front& front);
void route(Routed routed);

// For --check: calls that pass the wrapper still go where this entry of `real` now leads.
void never_route_past(void** entry);
// Whether every name by which MPI takes a handle reaches a wrapper, if need be through another
// tool.
bool takes_every_handle(const front::Front& front);

// Where calls get past the wrappers, the report must not take a missed call for a fault. The
// first is for what is known when tracking starts; the second for what shows only when it is
// called.
void mark_unseen_calls(const front::Front& front);  // again at the end, for files loaded since
void before_unwrapped_call(const char* name);

// After a fault inside the tool: prints one line, and lets the job run on untracked.
void give_up(const std::exception& error) noexcept;
inline constinit Relaxed<bool> gave_up;

}  // namespace mpireq::mpi
