// The handlers that are not inlined into their wrappers. The sections of spec/routines.txt name
// them.
#pragma once

#include "interpose/mpi/intercept.hpp"

namespace mpireq::mpi {

template <class Arguments, class Call = Forward>
using Handler = int(const Routine& routine, Caller caller, const Arguments& arguments,
                    Call forward);

Handler<Message> partitioned, exchange, probe, matched_receive;
Handler<Requests, ForwardRequests> free_request, use_request, inspect, ask_complete;
Handler<Collective> collective;
Handler<Operation> operation;
Handler<Derivation> derive, release;
Handler<Lifecycle> initialize, finalize, abort_job;

// Another tool that lies between us and MPI_Init may make communicators before that returns. Starts
// tracking at the first, and returns whether it did.
bool start_within_init();

}  // namespace mpireq::mpi
