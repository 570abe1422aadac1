// One thread's live requests whose handle values are shared.
#pragma once

#include <array>
#include <cstdint>

#include "interpose/track/handle_table.hpp"
#include "interpose/track/request.hpp"

namespace mpireq::track {

struct Pile : state::Pile {
  SharedValue* value = nullptr;
  Request ends;  // closes the ring: after the newest, and before the oldest

  Request* oldest() const { return ends.next != &ends ? ends.next : nullptr; }
};

// Such a handle does not say which request it is. The variable that it lies in does, unless the
// program copied it; then the oldest is taken, and its site is marked as a guess. Either way one
// request leaves for each completion, so the count is exact. Only the owning thread comes here.
class Piles {
 public:
  Pile& of(SharedValue& value) {
    return usually(piles_[value.index]) ? *piles_[value.index] : add_pile(value);
  }

  void add(Pile& pile, Request& request, const void* variable) {
    Written& last = by_variable_[place(variable)];
    if (seldom(last.variable == variable)) {
      last.request->flags = last.request->flags | state::flag::overwritten;
    }
    last = {variable, &request};
    Request* const newest = std::exchange(pile.ends.piled.older, &request);
    request.piled = {newest, variable};
    request.next = &pile.ends;
    newest->next = &request;
  }

  // Takes out the request of this value that MPI last wrote to the variable or, if that is not
  // remembered, the oldest if it was written there. Null if neither.
  Request* take_written_to(const void* variable, const SharedValue& value) {
    Written& last = by_variable_[place(variable)];
    Request* request = last.request;
    if (usually(last.variable == variable) && usually(request->handle.own() == value.handle)) {
      last.variable = nullptr;
    } else {
      const Pile* pile = piles_[value.index];
      if (seldom(!pile) || seldom(pile->ends.next->piled.variable != variable)) return nullptr;
      request = pile->ends.next;
    }
    unlink(*request, value);
    return request;
  }

  // The same, or else the oldest, as always for a null `variable`. Null if the pile is empty.
  Request* take(Pile& pile, const void* variable);

 private:
  static constexpr std::size_t places = 2048;

  // The variable is repeated here, since the record of a request that merely collides with it has
  // long left the cache.
  struct Written {
    const void* variable;  // null if the place is empty
    Request* request;
  };

  // Neighbours in an array do not collide. A collision only turns a match into a guess.
  static std::size_t place(const void* variable) {
    const auto address = reinterpret_cast<std::uintptr_t>(variable);
    return (address ^ address / places) / 4 % places;
  }
  void unlink(const Request& request, const SharedValue& value) {
    Request* const older = request.piled.older;
    Request* const newer = request.next;
    older->next = newer;
    newer->piled.older = older;
    if (older == newer) piles_[value.index]->epoch += 1;
  }
  Pile& add_pile(SharedValue& value);

  std::array<Pile*, SharedValue::most> piles_{};
  std::array<Written, places> by_variable_{};  // the newest request written there
};

}  // namespace mpireq::track
