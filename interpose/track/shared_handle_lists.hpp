// One thread's live requests whose handle values are shared.
#pragma once

#include <array>
#include <cstdint>

#include "interpose/track/handle_table.hpp"
#include "interpose/track/request.hpp"

namespace mpireq::track {

struct SharedHandleList : state::SharedHandleList {
  SharedValue* value = nullptr;
  Request ends;  // closes the ring: after the newest, and before the oldest

  Request* oldest() const { return ends.next != &ends ? ends.next : nullptr; }
};

// Such a handle does not say which request it is. The variable that it lies in does, unless the
// program copied it; then the oldest is taken, and its site is marked as a guess. Either way one
// request leaves for each completion, so the count is exact. Only the owning thread comes here.
class SharedHandleLists {
 public:
  SharedHandleList& of(SharedValue& value) {
    return likely(lists_[value.index]) ? *lists_[value.index] : add_list(value);
  }

  void add(SharedHandleList& list, Request& request, const void* variable) {
    Written& last = by_variable_[place(low_half(variable))];
    if (unlikely(last.variable == variable)) {
      last.request->flags = last.request->flags | state::flag::overwritten;
    }
    last = {variable, &request};
    auto* const newest = static_cast<Request*>(std::exchange(list.ends.link, &request));
    request.link = newest;
    request.polls = low_half(variable);
    request.next = &list.ends;
    newest->next = &request;
  }

  // Takes out the request of this value that MPI last wrote to the variable or, if that is not
  // remembered, the oldest if it was written there. Null if neither.
  Request* take_written_to(const void* variable, const SharedValue& value) {
    Written& last = by_variable_[place(low_half(variable))];
    Request* request = last.request;
    if (likely(last.variable == variable) && likely(request->handle.own() == value.handle)) {
      last.variable = nullptr;
    } else {
      const SharedHandleList* list = lists_[value.index];
      if (unlikely(!list) || unlikely(list->ends.next->polls != low_half(variable))) return nullptr;
      request = list->ends.next;
      if (unlikely(last.request == request)) last.variable = nullptr;
    }
    unlink(*request, value);
    return request;
  }

  // The same, or else the oldest, as always for a null `variable`. Null if the list is empty.
  Request* take(SharedHandleList& list, const void* variable);

 private:
  static constexpr std::size_t places = 2048;

  // The variable is repeated here, since the record of a request that merely collides with it has
  // long left the cache.
  struct Written {
    const void* variable;  // null if the place is empty
    Request* request;
  };

  static std::uint32_t low_half(const void* variable) {
    return reinterpret_cast<std::uintptr_t>(variable);
  }
  // Neighbours in an array do not collide. A collision only turns a match into a guess.
  static std::size_t place(std::uint32_t address) {
    return (address ^ address / places) / 4 % places;
  }
  void unlink(const Request& request, const SharedValue& value) {
    auto* const older = static_cast<Request*>(request.link);
    Request* const newer = request.next;
    older->next = newer;
    newer->link = older;
    if (older == newer) lists_[value.index]->epoch += 1;
  }
  SharedHandleList& add_list(SharedValue& value);

  std::array<SharedHandleList*, SharedValue::most> lists_{};
  std::array<Written, places> by_variable_{};  // the newest request written there
};

}  // namespace mpireq::track
