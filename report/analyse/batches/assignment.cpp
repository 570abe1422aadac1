#include "report/analyse/batches/assignment.hpp"

#include <algorithm>

namespace mpireq::analyse::matching {

bool Assignment::place_all(const Allowed& allowed) {
  send_visits_.resize(sends.size());
  receive_visits_.resize(receives.size());
  ++search_;
  for (std::size_t send = 0; send < sends.size(); ++send) {
    // What a search has visited in vain stays marked, since it is of no use to the next one either.
    while (sends[send].left > 0 && steps_left_ > 0 && place_some(send, allowed)) ++search_;
  }
  return steps_left_ > 0;
}

// Breadth first, for a receive with room.
bool Assignment::place_some(std::size_t first, const Allowed& allowed) {
  Numbers queue{first};
  send_visits_[first].search = search_;
  for (std::size_t next = 0; next < queue.size() && steps_left_ > 0; ++next) {
    const std::size_t send = queue[next];
    Numbers full;
    for (const Numbers* fitting : sends[send].receives) {
      for (const std::size_t receive : *fitting) {
        --steps_left_;
        if (receive_visits_[receive].search == search_ || !allowed(send, receive)) continue;
        receive_visits_[receive] = {search_, send};
        if (receives[receive].room > 0) {
          shift(first, receive);
          return true;
        }
        full.push_back(receive);
      }
    }
    for (const std::size_t receive : full) {
      for (const auto& [candidate, count] : receives[receive].taken) {
        --steps_left_;
        if (send_visits_[candidate].search == search_) continue;
        send_visits_[candidate] = {search_, receive};
        queue.push_back(candidate);
      }
    }
  }
  return false;
}

// Each send on the path leaves one receive for the next.
void Assignment::shift(std::size_t first, std::size_t last) {
  std::uint64_t count = std::min(sends[first].left, receives[last].room);
  for (std::size_t send = receive_visits_[last].from; send != first;) {
    const std::size_t former = send_visits_[send].from;
    count = std::min(count, receives[former].taken[send]);
    send = receive_visits_[former].from;
  }
  sends[first].left -= count;
  receives[last].room -= count;
  for (std::size_t receive = last;;) {
    const std::size_t send = receive_visits_[receive].from;
    receives[receive].taken[send] += count;
    if (send == first) return;
    receive = send_visits_[send].from;
    if ((receives[receive].taken[send] -= count) == 0) receives[receive].taken.erase(send);
  }
}

}  // namespace mpireq::analyse::matching
