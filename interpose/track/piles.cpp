#include "interpose/track/piles.hpp"

#include "interpose/track/arena.hpp"

namespace mpireq::track {

Pile& Piles::add_pile(const SharedValue& value) {
  static std::atomic<std::uint64_t> count;
  if (piles_.size() <= value.index) piles_.resize(value.index + 1);
  auto* pile = arena.allocate<Pile>();
  pile->handle = value.handle;
  pile->epoch = ++count << 44;
  return *(piles_[value.index] = Arena::publish(pile));
}

}  // namespace mpireq::track
