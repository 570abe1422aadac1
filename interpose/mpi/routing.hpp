// Points the front's jumps at the wrappers, or past them.
#pragma once

#include <exception>
#include <span>

#include "interpose/front/interface.hpp"
#include "interpose/track/routine.hpp"

namespace mpireq::mpi {

// Each includes those before it, except for `closed`. That adds the routines that need MPI, while
// it is not initialised. `communicators` is for another tool's calls within MPI_Init.
enum class Routed : std::uint8_t { nothing, lifecycle, closed, communicators, everything };

inline constinit Relaxed<Routed> current_routing;

// The checks must see every call, so no routine takes its fast path.
inline constinit Relaxed<bool> sees_every_call;

// All null for a routine that needs no wrapper.
struct Binding {
  const track::Routine* routine = nullptr;
  bool changes_handles = false;  // other than requests
  bool has_work = false;         // while MPI is initialised
  void** real = nullptr;
  void *general = nullptr, *at_default_level = nullptr;  // its wrappers
};

// Generated. The second are routines that take a request, but that the table of routines lacks.
extern const std::span<const Binding> bindings;
extern const std::span<const char* const> unknown_routines;

void prepare_routes(const front::Front& front);
void route(Routed routed);

// Whether every name by which MPI takes a handle reaches a wrapper, if need be through another
// tool.
bool takes_every_handle(const front::Front& front);

// Where calls bypass the wrappers, the report must not take a missed call for a fault. The
// first is for what is known when tracking starts; the second for what shows only when it is
// called.
void mark_unseen_calls(const front::Front& front);  // again at the end, for files loaded since
void before_unwrapped_call(std::size_t routine, const char* name);

}  // namespace mpireq::mpi
