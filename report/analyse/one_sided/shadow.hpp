// For each byte of one rank's window, the accesses that a later one may still race with.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "report/analyse/one_sided/access.hpp"

namespace mpireq::analyse::one_sided {

// What it forgets can only hide a race.
class Shadow {
 public:
  using Found = std::function<void(const Touch& earlier, std::int64_t begin, std::int64_t end)>;

  // Calls found() for each earlier access that conflicts, and does not precede it.
  void add(const Touch& touch, std::int64_t begin, std::int64_t end, const Found& found);
  // Every later access follows this clock.
  void forget_before(const replay::VectorClock& clock);

  std::size_t size() const { return segments_.size(); }

 private:
  struct Segment {
    std::int64_t end;
    std::vector<Touch> touches;
  };
  using Segments = std::map<std::int64_t, Segment>;

  // Returns the first segment from there on.
  Segments::iterator split_at(std::int64_t byte);

  Segments segments_;
};

}  // namespace mpireq::analyse::one_sided
