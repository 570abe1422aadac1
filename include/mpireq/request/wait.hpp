// Waiting for and testing requests. A wait blocks in MPI's own routine.
#ifndef MPIREQ_REQUEST_WAIT_HPP
#define MPIREQ_REQUEST_WAIT_HPP

#include <cstddef>
#include <optional>
#include <vector>

#include "complete_all.hpp"
#include "complete_some.hpp"

namespace mpireq {

// A request of any flavor, or an AnyRequest; a temporary will do.
template <class R>
concept Waitable = requires(R& request) {
  detail::home_of(request);
};

template <Waitable R>
Status wait(R&& request) {
  Status status;
  detail::complete_one(detail::Mode::wait, detail::home_of(request), &status);
  return status;
}

// True if the request has completed, or was null or inactive.
template <Waitable R>
bool test(R& request, Status* status = nullptr) {
  return detail::complete_one(detail::Mode::test, detail::home_of(request), status);
}

// Completes exactly one request and returns its index; nothing, at once, if none is active.
template <RequestRange R>
std::optional<std::size_t> wait_any(R&& requests, Status* status = nullptr) {
  detail::Batch batch(requests);
  return detail::complete_any(detail::Mode::wait, batch, status);
}

template <RequestRange R>
std::optional<std::size_t> test_any(R&& requests, Status* status = nullptr) {
  detail::Batch batch(requests);
  return detail::complete_any(detail::Mode::test, batch, status);
}

// Completes at least one request and returns the indices; none, at once, if none is active.
// `statuses` gets one status for each index.
template <RequestRange R>
std::vector<std::size_t> wait_some(R&& requests, std::vector<Status>* statuses = nullptr) {
  detail::Batch batch(requests);
  return detail::complete_some(detail::Mode::wait, batch, statuses);
}

template <RequestRange R>
std::vector<std::size_t> test_some(R&& requests, std::vector<Status>* statuses = nullptr) {
  detail::Batch batch(requests);
  return detail::complete_some(detail::Mode::test, batch, statuses);
}

// Completes the requests that are active now. `statuses` gets one status for each element.
template <RequestRange R>
void wait_all(R&& requests, std::vector<Status>* statuses = nullptr) {
  detail::Batch batch(requests);
  detail::complete_all(detail::Mode::wait, batch, statuses);
}

// Completes all of them and returns true, or completes none.
template <RequestRange R>
bool test_all(R&& requests, std::vector<Status>* statuses = nullptr) {
  detail::Batch batch(requests);
  return detail::complete_all(detail::Mode::test, batch, statuses);
}

// Tells "not yet" from "nothing left" when test_any or test_some finds nothing. Makes no MPI call.
template <RequestRange R>
[[nodiscard]] bool any_active(R&& requests) {
  for (auto&& request : requests) {
    if (detail::is_active(detail::home_of(request))) return true;
  }
  return false;
}

}  // namespace mpireq

#endif
