// What a request can carry: callbacks, and objects that it keeps alive.
#ifndef MPIREQ_REQUEST_ATTACHMENT_HPP
#define MPIREQ_REQUEST_ATTACHMENT_HPP

#include <concepts>
#include <memory>
#include <utility>
#include <vector>

#include "status.hpp"

namespace mpireq {

template <class F>
concept CompletionCallback = std::invocable<F&, const Status&> || std::invocable<F&>;

namespace detail {

struct Attachment {
  Attachment() = default;
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  virtual ~Attachment() = default;
  virtual void completed(const Status& /*status*/) {}
};

// Shared, so that a persistent request's callback may destroy that request while it runs.
using Attachments = std::vector<std::shared_ptr<Attachment>>;

template <class T>
struct Kept : Attachment {
  explicit Kept(T object) : value(std::move(object)) {}
  T value;
};

template <CompletionCallback F>
struct Callback final : Kept<F> {
  using Kept<F>::Kept;

  void completed([[maybe_unused]] const Status& status) override {
    if constexpr (std::invocable<F&, const Status&>) {
      this->value(status);
    } else {
      this->value();
    }
  }
};

}  // namespace detail
}  // namespace mpireq

#endif
