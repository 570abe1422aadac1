// MPI_Request_get_status leaves a request to "a test, wait or free", yet the standard also forbids
// freeing a collective or one-sided one. MPICH's own tests do so; other libraries refuse it.
#pragma once

#include "report/format/relaxed.hpp"

namespace mpireq::checks {

// Whether the program has learnt of any completion that way. It is not kept for each request, as
// those that share a handle value cannot be told apart.
inline constinit Relaxed<bool> completion_was_inspected;

}  // namespace mpireq::checks
