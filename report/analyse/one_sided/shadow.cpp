#include "report/analyse/one_sided/shadow.hpp"

namespace mpireq::analyse::one_sided {
namespace {

constexpr std::size_t most_touches = 8;  // of one byte

// Whatever would race with the earlier one then races with the later one too, or nearly always.
bool stands_in_for(const Access& later, const Access& earlier) {
  const bool is_alike = later.kind == earlier.kind && later.is_local == earlier.is_local &&
                        later.lock == earlier.lock;
  if (is_alike && later.rank == earlier.rank && later.site == earlier.site) return true;
  const bool conflicts_with_all =
      later.kind == AccessKind::write && !later.is_local && later.lock == Lock::none;
  return (is_alike || conflicts_with_all) && earlier.precedes(later);
}

}  // namespace

Shadow::Segments::iterator Shadow::split_at(std::int64_t byte) {
  const auto next = segments_.lower_bound(byte);
  if (next == segments_.begin() || std::prev(next)->second.end <= byte) return next;
  Segment& before = std::prev(next)->second;
  return segments_.emplace_hint(next, byte,
                                Segment{std::exchange(before.end, byte), before.touches});
}

void Shadow::add(const Touch& touch, std::int64_t begin, std::int64_t end, const Found& found) {
  split_at(end);
  for (auto next = split_at(begin); begin < end; begin = next++->second.end) {
    if (next == segments_.end() || next->first > begin) {
      const std::int64_t gap_end = next == segments_.end() ? end : std::min(end, next->first);
      next = segments_.emplace_hint(next, begin, Segment{gap_end, {}});
    }
    std::vector<Touch>& touches = next->second.touches;
    for (const Touch& earlier : touches) {
      if (earlier.access != touch.access && conflict(earlier, touch) &&
          !earlier.access->precedes(*touch.access)) {
        found(earlier, begin, next->second.end);
      }
    }
    std::erase_if(touches,
                  [&](const Touch& each) { return stands_in_for(*touch.access, *each.access); });
    if (touches.size() == most_touches) touches.erase(touches.begin());
    touches.push_back(touch);
  }
}

void Shadow::forget_before(const replay::VectorClock& clock) {
  for (auto next = segments_.begin(); next != segments_.end();) {
    std::vector<Touch>& touches = next->second.touches;
    std::erase_if(touches,
                  [&](const Touch& each) { return clock.follows(*each.access->completed); });
    next = touches.empty() ? segments_.erase(next) : std::next(next);
  }
}

}  // namespace mpireq::analyse::one_sided
