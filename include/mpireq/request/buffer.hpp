// A contiguous range, as the buffer, count and datatype that MPI wants.
#ifndef MPIREQ_REQUEST_BUFFER_HPP
#define MPIREQ_REQUEST_BUFFER_HPP

#include <climits>
#include <cstddef>
#include <memory>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>

#include "../datatype.hpp"

namespace mpireq {

template <class R>
concept Buffer = std::ranges::contiguous_range<R> && std::ranges::sized_range<R>;

namespace detail {

template <class Pointer>
struct Message {
  Pointer data;
  std::size_t count;
  MPI_Datatype datatype;
};

template <class Pointer, class R>
Message<Pointer> message_of(R& range) {
  return {std::ranges::data(range), static_cast<std::size_t>(std::ranges::size(range)),
          datatype_of<std::ranges::range_value_t<R>>()};
}

// Calls `post(message)`. A temporary container moves into the request, before its address is taken.
template <class R, class Post>
auto post_send(R&& range, const Post& post) {
  if constexpr (std::ranges::borrowed_range<R>) {
    return post(message_of<const void*>(range));
  } else {
    auto owner = std::make_unique<std::remove_cvref_t<R>>(std::forward<R>(range));
    auto request = post(message_of<const void*>(*owner));
    request.keep_alive(std::move(owner));
    return request;
  }
}

template <class R>
Message<void*> receive_message(R&& range) {
  constexpr bool writable =
      !std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<R>>>;
  static_assert(writable, "mpireq: cannot receive into const elements; pass a writable range");
  static_assert(std::ranges::borrowed_range<R>,
                "mpireq: cannot receive into a temporary container; give it a name, and let it "
                "outlive the request");
  if constexpr (writable) return message_of<void*>(range);
}

// `large` is the routine's large-count form, or nullptr where MPI has none.
template <class Pointer, class Routine, class Large>
MPI_Request post(const char* name, Routine routine, [[maybe_unused]] Large large,
                 const Message<Pointer>& message, int peer, int tag, MPI_Comm comm) {
  MPI_Request handle = MPI_REQUEST_NULL;
  const auto call = [&](auto form, auto count) {
    check(form(message.data, count, message.datatype, peer, tag, comm, &handle), name);
  };
  if (message.count <= INT_MAX) {
    call(routine, static_cast<int>(message.count));
  } else if constexpr (!std::is_null_pointer_v<Large>) {
    call(large, static_cast<MPI_Count>(message.count));
  } else {
    throw Error(MPI_ERR_COUNT,
                std::string(name) + " was given " + std::to_string(message.count) +
                    " elements, and this MPI takes at most INT_MAX; split the range");
  }
  return handle;
}

}  // namespace detail
}  // namespace mpireq

#endif
