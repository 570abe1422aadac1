// All that the front and a back end know of each other.
#pragma once

#include <mpireq/info.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "interpose/front/access_interface.hpp"
#include "interpose/front/signal_interface.hpp"

namespace mpireq::front {

// The two exported names of a routine, in the order of every table here.
enum Name : std::size_t { standard, profiling };  // MPI_X, PMPI_X

struct Front {
  const char* version;  // a back end works only with the front that it was built with
  std::size_t count;
  const char* const* names;        // "PMPI_X"
  std::atomic<void*> (*jumps)[2];  // where each exported name leads
  void* const (*next)[2];          // where it would lead without mpireq; null if nowhere
  void* library;                   // MPI's, for dlsym
  const char* library_version;
  std::uintptr_t (*profiling_caller)();  // the return address of this thread's last PMPI_X
  const Signals* signals;
  Accesses* accesses;
};

struct BackEnd {
  int (*query)(std::uint64_t handle, int how, mpireq_info* info);
  void (*region)(const char* name);
  void (*after_dlclose)();
  void (*before_longjmp)();
  // The first of a routine that needs MPI, through a jump that the back end has left alone.
  void (*before_unwrapped_call)(std::size_t routine, const char* name);
};

// Near the start of a back end's file, this text comes before one character for each of the front's
// essential routines: 'y' if it has a wrapper for that, and 'n' if not.
#define MPIREQ_WRAPPED_MARK "mpireq wraps: "

// Points at itself the jumps that it needs at once. Returns null if it cannot serve this process.
using Open = const BackEnd*(const Front& front);
inline constexpr const char* open_symbol = "mpireq_open_back_end";

}  // namespace mpireq::front
