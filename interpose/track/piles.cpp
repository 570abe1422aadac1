#include "interpose/track/piles.hpp"

#include "interpose/track/arena.hpp"

namespace mpireq::track {

Request* Piles::take(Pile& pile, const void* variable) {
  Request* request = pile.oldest();
  if (!request) return nullptr;
  if (Request* written = variable ? take_written_to(variable, *pile.value) : nullptr) {
    return written;
  }
  request->creator().guessed_in = pile.epoch;
  Written& last = by_variable_[place(request->piled.variable)];
  if (last.request == request) last.variable = nullptr;
  unlink(*request, *pile.value);
  return request;
}

Pile& Piles::add_pile(SharedValue& value) {
  static std::atomic<std::uint64_t> count;
  auto* pile = arena.allocate<Pile>();
  pile->handle = value.handle;
  pile->value = &value;
  pile->ends.piled = {&pile->ends, nullptr};
  pile->ends.next = &pile->ends;
  pile->epoch = ++count << 44;
  return *(piles_[value.index] = Arena::publish(pile));
}

}  // namespace mpireq::track
