// How one thread has spent its recent time, and which part of that made another wait.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "report/analyse/rank.hpp"

namespace mpireq::analyse::waits {

// A stretch of work between two calls, or the busy time within one.
struct Place {
  static constexpr SiteId start = UINT32_MAX, within = UINT32_MAX - 1;
  SiteId from = start, to = 0;

  auto operator<=>(const Place&) const = default;
};

struct Blame {
  int rank = -1;
  Place place;
  float share = 0;
};
using Blames = std::array<Blame, 3>;  // the largest, whose shares add up to 1; or none

class RecentTime {
 public:
  void add_work(std::int64_t begin, std::int64_t end, Place place) { add({begin, end, place, {}}); }
  void add_wait(std::int64_t begin, std::int64_t end, Place place, const Blames& blames) {
    add({begin, end, place, blames});
  }

  // Since the two last met, this thread has done more than `waiter` by the time that it came late.
  // That excess is to blame: its own work, and whatever made it wait in turn.
  Blames explain(int rank, std::int64_t came_ns, const RecentTime& waiter,
                 std::int64_t waits_from_ns, std::int64_t met_ns) const;

 private:
  static constexpr std::size_t most_spans = 512;

  struct Span {
    std::int64_t begin, end;
    Place place;
    Blames blames;
  };

  struct Sums {
    std::vector<Blame> work, waits;  // with nanoseconds as their shares
    double work_ns = 0, wait_ns = 0;
  };

  void add(const Span& span) {
    if (span.end - span.begin < 500) return;
    if (spans_.size() == most_spans) spans_.pop_front();
    spans_.push_back(span);
  }
  std::int64_t known_since() const {
    return spans_.size() == most_spans ? spans_.front().begin : INT64_MIN;
  }
  Sums sum(int rank, std::int64_t begin, std::int64_t end) const;

  std::deque<Span> spans_;
};

}  // namespace mpireq::analyse::waits
