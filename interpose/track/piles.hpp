// One thread's live requests whose handle values are shared.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "interpose/track/handle_table.hpp"
#include "interpose/track/request.hpp"

namespace mpireq::track {

struct Pile : state::Pile {
  Request* oldest = nullptr;
  Request* newest = nullptr;
};

// Such a handle does not say which request it is. The variable that it lies in does, unless the
// program copied it; then the oldest is taken, and its site is marked as a guess. Either way one
// request leaves for each completion, so the count is exact. Only the owning thread comes here.
class Piles {
 public:
  Pile& of(const SharedValue& value) {
    if (value.index < piles_.size() && piles_[value.index]) [[likely]] {
      return *piles_[value.index];
    }
    return add_pile(value);
  }

  void add(Pile& pile, Request& request, const void* variable) {
    Request*& last_here = by_variable_[place(variable)];
    if (last_here && last_here->piled.variable == variable) [[unlikely]] {
      last_here->flags = last_here->flags | state::flag::overwritten;
    }
    last_here = &request;
    request.piled = {pile.newest, variable};
    request.next = nullptr;
    (pile.newest ? pile.newest->next : pile.oldest) = &request;
    pile.newest = &request;
  }

  // Null if the pile is empty.
  Request* take(Pile& pile, const void* variable) {
    Request* request = by_variable_[place(variable)];
    if (!request || request->piled.variable != variable || request->handle != pile.handle) {
      request = pile.oldest;
      if (!request) return nullptr;
      if (request->piled.variable != variable) request->creator().guessed_in = pile.epoch;
    }
    Request*& last_there = by_variable_[place(request->piled.variable)];
    if (last_there == request) last_there = nullptr;
    (request->piled.older ? request->piled.older->next : pile.oldest) = request->next;
    (request->next ? request->next->piled.older : pile.newest) = request->piled.older;
    if (!pile.oldest) pile.epoch += 1;
    return request;
  }

 private:
  static constexpr std::size_t places = 2048;

  // Neighbours in an array do not collide. A collision only turns a match into a guess.
  static std::size_t place(const void* variable) {
    const auto address = reinterpret_cast<std::uintptr_t>(variable);
    return (address / 4 + address / (4 * places) * 613) % places;
  }
  Pile& add_pile(const SharedValue& value);

  std::vector<Pile*> piles_;
  std::array<Request*, places> by_variable_{};  // the newest request written there
};

}  // namespace mpireq::track
