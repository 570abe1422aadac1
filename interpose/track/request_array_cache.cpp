#include "interpose/track/request_array_cache.hpp"

namespace mpireq::track {

void RequestArrayCache::grow(std::size_t count, std::size_t handle_size) {
  const std::size_t capacity = std::max({count, 2 * capacity_, small});
  handles_.resize(capacity * handle_size);
  entries_ = Arena::publish(arena.allocate<state::Awaited>(capacity));
  capacity_ = capacity;
  count_ = 0;
}

}  // namespace mpireq::track
