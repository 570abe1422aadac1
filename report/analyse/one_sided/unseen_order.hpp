// Order that the logs do not show: a flag that one rank sets and another polls, or a lock that
// passes from one to the next. So any release is taken to reach any acquire that does not precede
// it.
#pragma once

#include <array>
#include <vector>

#include "report/analyse/one_sided/access.hpp"

namespace mpireq::analyse::one_sided {

class UnseenOrder {
 public:
  // Each has its releases, and its acquires.
  enum Means {
    atomics,         // an atomic update; an atomic operation that fetches
    exclusive_lock,  // its unlock; any lock
    shared_lock,     // its unlock; an exclusive lock
    memory,          // a remote write or MPI_Win_sync; MPI_Win_sync
    means_count
  };
  using Set = unsigned;  // a bit for each

  explicit UnseenOrder(std::size_t components) : components_(components) {}

  void release(Means means, const replay::VectorClock& clock) { released_[means].add(clock); }

  void acquire(Means means, Moment moment) {
    acquires_[means].resize(components_);
    Acquires& of_rank = acquires_[means][moment.component];
    of_rank = {of_rank.first != 0 ? of_rank.first : moment.count, moment.count};
  }

  // By which `second` may have learnt something that `first` did not know.
  Set acquired_between(const Access& first, const Access& second) const {
    Set found = 0;
    for (int means = 0; means < means_count; ++means) {
      for (std::int32_t component = 0; const Acquires& of_rank : acquires_[means]) {
        const std::int32_t before = first.clock.of(component);
        const std::int32_t after = second.clock.of(component++);
        if (after > before && of_rank.last > before && of_rank.first <= after) found |= 1U << means;
      }
    }
    return found;
  }

  // Whether a release by one of these means has followed the access. A flag's update is its own.
  bool was_released(const Access& access, Set by) const {
    const auto has = [&](int means) { return (by >> means & 1) != 0; };
    if (access.writes() && !access.is_local &&
        (has(memory) || (has(atomics) && access.is_atomic())))
      return true;
    for (int means = 0; means < means_count; ++means) {
      if (has(means) && released_[means].counts && released_[means].follows(*access.completed))
        return true;
    }
    return false;
  }

 private:
  struct Acquires {
    std::int32_t first = 0, last = 0;
  };

  std::size_t components_;
  std::array<replay::JoinedClock, means_count> released_;
  std::array<std::vector<Acquires>, means_count> acquires_;
};

}  // namespace mpireq::analyse::one_sided
