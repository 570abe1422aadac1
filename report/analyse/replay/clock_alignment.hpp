// Finds how the ranks' clocks differ, from their own messages and collectives.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <unordered_map>

#include "report/analyse/replay/events.hpp"

namespace mpireq::analyse::replay {

class ClockAlignment : public Consumer {
 public:
  explicit ClockAlignment(const std::vector<Survey>& surveys);

  void left(const Call& call, const VectorClock& clock) override;

  bool is_one_host() const;
  // Whether something seemed to end before what it needs had begun.
  bool has_conflicts() const { return has_conflicts_; }
  // By rank. Clocks of one host are left as they are to each other, unless they are in conflict.
  std::vector<ClockCorrection> corrections() const;

 private:
  struct Point {
    double time_ns, difference_ns;
    bool has_waited = false;
  };
  static constexpr std::size_t periods = 16;
  using Points = std::array<std::optional<Point>, periods>;

  // Between a lower and a higher rank.
  struct Link {
    // The ranks leave a collective that synchronizes at about the same moment.
    std::array<Points, 3> exits;
    // The quickest message of each period, up and down. If it was waited for, it took next to no
    // time.
    std::array<Points, 2> transits;
  };

  // Of a collective that not all have left.
  struct Exits {
    std::shared_ptr<Collective> collective;
    std::vector<std::pair<int, std::int64_t>> times;
  };

  Link* link(int one, int other);
  std::size_t period_of(int rank, std::int64_t ns) const;
  void note_conflict(int one, int other, std::int64_t transit_ns);
  void take_exits(Exits& exits);
  // The higher rank's clock, less the lower one's.
  ClockCorrection difference(int lower, int higher, const Link& link) const;

  const std::vector<Survey>& surveys_;
  std::vector<std::map<int, std::shared_ptr<Link>>> links_;
  std::unordered_map<const Collective*, Exits> exits_;
  std::vector<bool> is_in_conflict_;
  bool has_conflicts_ = false;
};

}  // namespace mpireq::analyse::replay
