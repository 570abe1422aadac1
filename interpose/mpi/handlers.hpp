// The handlers that are not inlined into their wrappers. The sections of spec/routines.txt name
// them.
#pragma once

#include <mpireq/info.h>
#include <cstdint>
#include "interpose/mpi/intercept.hpp"

namespace mpireq::mpi {

template <class Arguments, class Call = Forward>
using Handler = int(const Routine& routine, Caller caller, const Arguments& arguments,
                    Call forward);

Handler<Message> partitioned, exchange, probe, matched_receive;
Handler<Requests, ForwardRequests> free_request, use_request, inspect, ask_complete;
Handler<Operation> operation;
Handler<Derivation> derive, release;
Handler<Lifecycle> initialize, finalize, abort_job;

// Another tool that lies between us and MPI_Init may make communicators before that returns. Starts
// tracking at the first, and returns whether it did.
bool start_within_init();

// Runs work() with a state to record in, although MPI is not initialised, and saves that state.
void with_state(runtime::FunctionRef<void> work);

// Answers the queries of <mpireq/mpireq.h>.
int query(std::uint64_t handle, int how, mpireq_info* info);

// Whether any loaded file calls mpireq_request_info, which leaves an ELF note.
bool program_asks_for_details();

}  // namespace mpireq::mpi
