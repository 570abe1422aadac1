// Any range of requests, as the array of handles that MPI wants.
#ifndef MPIREQ_REQUEST_BATCH_HPP
#define MPIREQ_REQUEST_BATCH_HPP

#include <climits>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <type_traits>
#include <variant>
#include <vector>

#include "one_shot.hpp"

namespace mpireq {
namespace detail {

// Also takes a std::reference_wrapper, by its conversion.
inline MPI_Request* home_of(RequestBase& request) { return Access::home(request); }

template <std::derived_from<RequestBase>... Flavors>
MPI_Request* home_of(std::variant<Flavors...>& request) {
  return std::visit([](RequestBase& held) { return Access::home(held); }, request);
}

}  // namespace detail

// A range whose elements are requests that can be changed, AnyRequest, or references to requests.
template <class R>
concept RequestRange = std::ranges::forward_range<R> && requires(std::ranges::iterator_t<R> at) {
  detail::home_of(*at);
};

namespace detail {

template <class R>
concept HandleArray = std::ranges::contiguous_range<R> && std::ranges::sized_range<R> &&
                      std::derived_from<std::ranges::range_value_t<R>, RequestBase> &&
                      sizeof(std::ranges::range_value_t<R>) == sizeof(MPI_Request);

static_assert(HandleArray<std::vector<Request>> && std::is_standard_layout_v<Request>);

class Batch {
 public:
  template <RequestRange R>
  explicit Batch(R& requests)
      : may_persist_(!std::derived_from<std::ranges::range_value_t<R>, Request>) {
    if constexpr (HandleArray<R>) {
      size_ = static_cast<std::size_t>(std::ranges::size(requests));
      if (size_ != 0) handles_ = home_of(*std::ranges::data(requests));
    } else {
      size_ = static_cast<std::size_t>(std::ranges::distance(requests));
      homes_.reserve(size_);
      copies_.reserve(size_);
      for (auto&& request : requests) {
        homes_.push_back(home_of(request));
        copies_.push_back(*homes_.back());
      }
      handles_ = copies_.data();
    }
    if (size_ > INT_MAX) throw Error(MPI_ERR_COUNT, "MPI takes at most INT_MAX requests at once");
  }
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool may_persist() const { return may_persist_; }
  [[nodiscard]] MPI_Request* home(std::size_t index) const {
    return homes_.empty() ? handles_ + index : homes_[index];
  }

  // Calls `routine(count, handles)`, and writes the handles back.
  template <class Routine>
  int call(const Routine& routine) {
    const int code = routine(static_cast<int>(size_), handles_);
    for (std::size_t index = 0; index < homes_.size(); ++index) *homes_[index] = copies_[index];
    return code;
  }

 private:
  bool may_persist_;
  std::size_t size_ = 0;
  MPI_Request* handles_ = nullptr;
  std::vector<MPI_Request*> homes_;  // both empty if the range is itself an array of handles
  std::vector<MPI_Request> copies_;
};

}  // namespace detail
}  // namespace mpireq

#endif
