#include "interpose/track/piles.hpp"

#include "interpose/track/arena.hpp"

namespace mpireq::track {

Request* Piles::take(Pile& pile, const void* variable) {
  Request* request = written_to(variable, *pile.value);
  if (!request) {
    request = pile.oldest;
    if (!request) return nullptr;
    if (request->piled.variable != variable) request->creator().guessed_in = pile.epoch;
  }
  Request*& last_there = by_variable_[place(request->piled.variable)];
  if (last_there == request) last_there = nullptr;
  unlink(pile, *request);
  return request;
}

Pile& Piles::add_pile(SharedValue& value) {
  static std::atomic<std::uint64_t> count;
  auto* pile = arena.allocate<Pile>();
  pile->handle = value.handle;
  pile->value = &value;
  pile->epoch = ++count << 44;
  return *(piles_[value.index] = Arena::publish(pile));
}

}  // namespace mpireq::track
