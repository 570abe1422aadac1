// From a raw handle to the class of its flavor.
#ifndef MPIREQ_REQUEST_ADOPT_HPP
#define MPIREQ_REQUEST_ADOPT_HPP

#include <variant>

#include "../mpireq.h"
#include "one_shot.hpp"
#include "persistent.hpp"

namespace mpireq {

using AnyRequest = std::variant<Request, PersistentRequest, PartitionedRequest, GeneralizedRequest>;

namespace detail {

// Not through mpireq_request_info, whose mere presence in a program makes the library tell apart
// requests that share a handle value. Persistent requests never share one.
inline PersistentState persistent_state(MPI_Request handle) {
  mpireq_info info;
  mpireq_detail_query(handle, MPIREQ_QUERY_DETAILS, &info);
  return {.active = info.active != 0, .proc_null = info.peer == MPI_PROC_NULL};
}

}  // namespace detail

// Takes ownership of a handle. Needs libmpireq.so; if it throws, the handle is still the caller's.
[[nodiscard]] inline AnyRequest adopt(MPI_Request handle) {
  if (handle == MPI_REQUEST_NULL) return Request();
  int flavor = MPIREQ_FLAVOR_UNKNOWN;
  if (mpireq_request_flavor(handle, &flavor) != MPIREQ_SUCCESS) {
    throw Error(MPI_ERR_OTHER,
                "adopt() needs libmpireq.so: run under mpireq-run, link mpireq::mpireq, or "
                "construct the request's class from the handle");
  }
  switch (flavor) {
    case MPIREQ_FLAVOR_BASIC:
      return Request(handle);
    case MPIREQ_FLAVOR_PERSISTENT:
      return PersistentRequest(handle, detail::persistent_state(handle));
    case MPIREQ_FLAVOR_PARTITIONED:
      return PartitionedRequest(handle, detail::persistent_state(handle));
    case MPIREQ_FLAVOR_GENERALIZED:
      return GeneralizedRequest(handle);
    default:
      throw Error(MPI_ERR_REQUEST, "adopt() was given a handle that is not a live request");
  }
}

}  // namespace mpireq

#endif
