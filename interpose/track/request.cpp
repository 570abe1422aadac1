#include "interpose/track/request.hpp"

namespace mpireq::track {

void RequestPool::add_free() {
  if (unused_.empty()) {
    const std::size_t count = std::size_t{64} << std::min<std::size_t>(blocks_.size(), 5);
    unused_ = blocks_.emplace_back(Arena::publish(arena.allocate<Request>(count)), count);
  }
  free_ = &unused_.front();
  unused_ = unused_.subspan(1);
}

void RequestPool::collect() {
  if (!returned_.load(std::memory_order_relaxed)) return;
  for (Request* next = returned_.exchange(nullptr, std::memory_order_acquire); next;) {
    Request& request = *std::exchange(next, next->next);
    put(request, request.creator());
  }
}

}  // namespace mpireq::track
