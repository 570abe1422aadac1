// One thread's live requests whose handle values are shared.
#pragma once

#include <array>
#include <cstdint>

#include "interpose/track/handle_table.hpp"
#include "interpose/track/request.hpp"

namespace mpireq::track {

struct Pile : state::Pile {
  Request* oldest = nullptr;
  Request* newest = nullptr;
  SharedValue* value = nullptr;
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
    Request*& last_here = by_variable_[place(variable)];
    if (seldom(last_here) && last_here->piled.variable == variable) {
      last_here->flags = last_here->flags | state::flag::overwritten;
    }
    last_here = &request;
    request.piled = {pile.newest, variable};
    request.next = nullptr;
    (pile.newest ? pile.newest->next : pile.oldest) = &request;
    pile.newest = &request;
  }

  // The request of this value that MPI last wrote to the variable, if it is remembered.
  Request* written_to(const void* variable, const SharedValue& value) const {
    Request* request = by_variable_[place(variable)];
    const bool fits = usually(request) && usually(request->piled.variable == variable) &&
                      usually(request->handle == value.handle);
    return fits ? request : nullptr;
  }

  // Takes out what written_to() gave.
  void remove(Request& request, const void* variable, const SharedValue& value) {
    by_variable_[place(variable)] = nullptr;
    unlink(*piles_[value.index], request);
  }

  // Null if the pile is empty.
  Request* take(Pile& pile, const void* variable);

 private:
  static constexpr std::size_t places = 2048;

  // Neighbours in an array do not collide. A collision only turns a match into a guess.
  static std::size_t place(const void* variable) {
    const auto address = reinterpret_cast<std::uintptr_t>(variable);
    return (address ^ address / places) / 4 % places;
  }
  static void unlink(Pile& pile, const Request& request) {
    Request* const older = request.piled.older;
    Request* const newer = request.next;
    (older ? older->next : pile.oldest) = newer;
    (newer ? newer->piled.older : pile.newest) = older;
    if (!older && !newer) pile.epoch += 1;
  }
  Pile& add_pile(SharedValue& value);

  std::array<Pile*, SharedValue::most> piles_{};
  std::array<Request*, places> by_variable_{};  // the newest request written there
};

}  // namespace mpireq::track
