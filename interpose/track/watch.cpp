#include "interpose/track/watch.hpp"

namespace mpireq::track {

void Watch::grow(std::size_t count, std::size_t handle_size) {
  const std::size_t capacity = std::max({count, 2 * capacity_, small});
  handles_.resize(capacity * handle_size);
  entries_ = Arena::publish(arena.allocate<state::Awaited>(capacity));
  capacity_ = capacity;
  count_ = 0;
}

}  // namespace mpireq::track
