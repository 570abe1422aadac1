// What the four flavors of request share.
#ifndef MPIREQ_REQUEST_BASE_HPP
#define MPIREQ_REQUEST_BASE_HPP

#include <memory>
#include <utility>

#include "lifetime.hpp"

namespace mpireq {
namespace detail {
struct Access;
}

// Owns one MPI_Request. Destroying an active request, or assigning to it, waits for it.
class RequestBase {
 public:
  RequestBase(const RequestBase&) = delete;
  RequestBase& operator=(const RequestBase&) = delete;

  // A copy of the handle, which stays this object's to complete, start and free.
  [[nodiscard]] MPI_Request native() const noexcept { return handle_; }

  explicit operator bool() const noexcept { return handle_ != MPI_REQUEST_NULL; }

  // True from the start of an operation until a wait or test completes it.
  [[nodiscard]] bool active() const { return detail::is_active(&handle_); }

  Status wait() {
    Status status;
    detail::complete_one(detail::Mode::wait, &handle_, &status);
    return status;
  }

  // True if the request has completed, or was null or inactive.
  bool test(Status* status = nullptr) {
    return detail::complete_one(detail::Mode::test, &handle_, status);
  }

  // Does now what the destructor would, and leaves the request null.
  void reset() noexcept {
    while (handle_ != MPI_REQUEST_NULL) {  // a callback may put a new request here
      MPI_Request none = MPI_REQUEST_NULL;
      detail::replace(&handle_, &none);
    }
  }

  // Hands the handle over to the caller.
  [[nodiscard]] MPI_Request release() {
    bool attached = false;
    detail::records.visit(&handle_, [&](auto& record) { attached = !record.attachments.empty(); });
    if (attached) {
      throw Error(MPI_ERR_REQUEST, "release() would lose this request's callback or kept object");
    }
    return detail::forget(&handle_);
  }

 protected:
  RequestBase() noexcept = default;
  explicit RequestBase(MPI_Request handle) noexcept : handle_(handle) {}
  RequestBase(RequestBase&& other) noexcept { detail::relocate(&other.handle_, &handle_); }
  RequestBase& operator=(RequestBase&& other) noexcept {
    if (this != &other) detail::replace(&handle_, &other.handle_);
    return *this;
  }
  ~RequestBase() { reset(); }

  MPI_Request* home() noexcept { return &handle_; }

  void attach(std::shared_ptr<detail::Attachment> attachment) {
    // Some MPI libraries return a null handle for an operation that completed at once.
    if (handle_ == MPI_REQUEST_NULL) return attachment->completed(Status());
    detail::records.edit(&handle_, [&](auto& record) { record.attachments.push_back(attachment); });
  }

  void cancel() {
    if (active()) detail::check(MPI_Cancel(&handle_), "MPI_Cancel");
  }

 private:
  friend detail::Access;
  MPI_Request handle_ = MPI_REQUEST_NULL;
};

namespace detail {

struct Access {
  static MPI_Request* home(RequestBase& request) noexcept { return request.home(); }
};

// The members that return the request as its own class, so that calls can be chained.
template <class Self>
class Chainable : public RequestBase {
 public:
  // Runs `callback()` or `callback(status)` in the wait or test that completes the request.
  template <CompletionCallback F>
  Self& on_complete(F callback) & {
    attach(std::make_shared<Callback<F>>(std::move(callback)));
    return static_cast<Self&>(*this);
  }
  template <CompletionCallback F>
  Self on_complete(F callback) && {
    return std::move(on_complete(std::move(callback)));
  }

  // Holds `owner` for as long as the handle lives, and until the callbacks have run.
  template <std::move_constructible Owner>
  Self& keep_alive(Owner owner) & {
    attach(std::make_shared<Kept<Owner>>(std::move(owner)));
    return static_cast<Self&>(*this);
  }
  template <std::move_constructible Owner>
  Self keep_alive(Owner owner) && {
    return std::move(keep_alive(std::move(owner)));
  }

 protected:
  using RequestBase::RequestBase;
};

}  // namespace detail
}  // namespace mpireq

#endif
