// The requests that complete once and are then null.
#ifndef MPIREQ_REQUEST_ONE_SHOT_HPP
#define MPIREQ_REQUEST_ONE_SHOT_HPP

#include "base.hpp"

namespace mpireq {

// A nonblocking send, receive, collective, one-sided or file operation.
class [[nodiscard]] Request : public detail::Chainable<Request> {
 public:
  Request() noexcept = default;
  explicit Request(MPI_Request handle) noexcept : Chainable(handle) {}

  // For the last argument of an MPI call: `MPI_Ibarrier(comm, request.out())`. Resets first.
  [[nodiscard]] MPI_Request* out() & noexcept {
    reset();
    return home();
  }

  using RequestBase::cancel;
};

// An operation that the program carries out itself.
class [[nodiscard]] GeneralizedRequest : public detail::Chainable<GeneralizedRequest> {
 public:
  GeneralizedRequest() noexcept = default;
  explicit GeneralizedRequest(MPI_Request handle) noexcept : Chainable(handle) {}

  // Tells MPI that the work is done. Another thread may be waiting on the request meanwhile.
  void complete() const { detail::check(MPI_Grequest_complete(native()), "MPI_Grequest_complete"); }

  using RequestBase::cancel;
};

// A generalized request that has an empty status and ignores cancellation.
inline GeneralizedRequest grequest_start() {
  const auto query = [](void* /*state*/, MPI_Status* status) -> int {
    *status = Status().native();
    return MPI_SUCCESS;
  };
  const auto free = [](void* /*state*/) -> int { return MPI_SUCCESS; };
  const auto cancel = [](void* /*state*/, int /*complete*/) -> int { return MPI_SUCCESS; };
  MPI_Request handle = MPI_REQUEST_NULL;
  detail::check(MPI_Grequest_start(query, free, cancel, nullptr, &handle), "MPI_Grequest_start");
  return GeneralizedRequest(handle);
}

}  // namespace mpireq

#endif
