// Puts the ranks' last signs of life on one axis.
#pragma once

#include <algorithm>
#include <cstdint>

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

class CommonClock {
 public:
  explicit CommonClock(const Job& job)
      : one_host_(std::ranges::all_of(job.ranks, [&](const Rank& rank) {
          return rank.report.host == job.ranks.front().report.host;
        })) {}

  // Hosts may disagree on the time of day, but their ranks leave MPI_Init at about one time.
  double last_sign_s(const Rank& rank) const {
    return seconds((one_host_ ? rank.report.start_unix_ns : 0) + rank.report.elapsed_ns);
  }

  // Last signs closer than this may lie in either order.
  double doubt_s() const { return one_host_ ? 0.5 : 2; }

  static double seconds(std::uint64_t nanoseconds) {
    return static_cast<double>(nanoseconds) / 1e9;
  }

 private:
  bool one_host_;
};

}  // namespace mpireq::analyse
