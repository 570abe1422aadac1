#include "interpose/track/shared_handle_lists.hpp"

#include "interpose/track/arena.hpp"

namespace mpireq::track {

Request* SharedHandleLists::take(SharedHandleList& list, const void* variable) {
  Request* request = list.oldest();
  if (!request) return nullptr;
  if (Request* written = variable ? take_written_to(variable, *list.value) : nullptr) {
    return written;
  }
  request->creator().guessed_in = list.epoch;
  Written& last = by_variable_[place(request->polls)];
  if (last.request == request) last.variable = nullptr;
  unlink(*request, *list.value);
  return request;
}

SharedHandleList& SharedHandleLists::add_list(SharedValue& value) {
  static std::atomic<std::uint64_t> count;
  auto* list = arena.allocate<SharedHandleList>();
  list->handle = value.handle;
  list->value = &value;
  list->ends.link = &list->ends;
  list->ends.polls = 1;  // no variable lies at an odd address
  list->ends.next = &list->ends;
  list->epoch = ++count << 44;
  return *(lists_[value.index] = Arena::publish(list));
}

}  // namespace mpireq::track
