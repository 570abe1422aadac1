// Puts the program's calls into the event log: the arguments before MPI has them, since it may end
// the job for those very arguments, and the results afterwards.
#pragma once

#include "interpose/mpi/arguments.hpp"
#include "interpose/track/event_log.hpp"

namespace mpireq::mpi {

// `Arguments` is one of arguments.hpp. `tick` is 0 if the call is not timed.
template <class Arguments>
void log_entering(const track::Call& call, const Arguments& arguments, std::uint64_t tick);
template <class Arguments>
void log_leaving(const track::Call& call, const Arguments& arguments, int code, std::uint64_t tick,
                 const track::Request* made);

// A jump or an exception is leaving the call.
void log_abandoned(const track::Call& call);

}  // namespace mpireq::mpi
