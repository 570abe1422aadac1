// What a call of the Wait or Test family does to the records. `cache` holds its requests as they
// were before it, and `handles` is its array as MPI left it.
#pragma once

#include "interpose/mpi/library.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::mpi {

// MPI says that these are complete, or were not active, after `ticks` that they are charged with.
// The first returns whether any was active.
bool completed_all(const track::Call& call, track::RequestArrayCache& cache,
                   const MPI_Request* handles, std::uint64_t ticks);
void completed_some(const track::Call& call, track::RequestArrayCache& cache,
                    const MPI_Request* handles, std::uint64_t ticks, const int* indices,
                    std::size_t count);

// Where MPI's word is missing or cannot be trusted: ends the requests whose handles became null.
[[gnu::cold]] void sweep_nulled(const track::Call& call, track::RequestArrayCache& cache,
                                const MPI_Request* handles);

// MPI has found none active, as MPICH says of a started persistent receive from MPI_PROC_NULL too.
// Returns whether there was such a one.
[[gnu::cold]] bool sweep_persistent(const track::Call& call, track::RequestArrayCache& cache,
                                    const MPI_Request* handles);

[[gnu::cold]] void completion_failed(const track::Call& call, track::RequestArrayCache& cache,
                                     const MPI_Request* handles, int result);

// An exception or a jump is leaving the call.
[[gnu::cold]] void completion_interrupted(track::Call& call, const MPI_Request* handles);

// The call's active requests may have ended unseen.
void doubt_requests(const track::Call& call, bool only_persistent);

void publish_no_active_request(track::SiteStats& by, const MPI_Request* handles);

}  // namespace mpireq::mpi
