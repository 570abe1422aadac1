#include "report/analyse/hang/steps.hpp"

#include <algorithm>
#include <cmath>

#include "report/analyse/hang/common_clock.hpp"

namespace mpireq::analyse {
namespace {

struct Stretch {
  std::int64_t rank = 0;
  double from_s = 0;
  double to_s = 0;
};

std::uint64_t blocked_ns(const Rank& rank, const std::vector<Wait>& waits) {
  const format::RankReport& report = rank.report;
  if (waits.empty() || report.end == "aborted" || !report.end_cause.empty()) return 0;
  // Below MPI_THREAD_MULTIPLE no thread may call MPI while one is in it. A program that has two
  // threads call MPI without leave gets the benefit of the doubt.
  const bool others_may_call = report.thread_level == "multiple" ||
                               (report.thread_level != "serialized" && report.threads.size() > 1);
  const auto threads = std::max<std::uint64_t>(report.program_threads, report.threads.size());
  if (others_may_call && (report.program_threads == 0 || waits.size() < threads)) return 0;
  std::uint64_t least = UINT64_MAX;
  for (const Wait& wait : waits) {
    least = std::min(least, wait.thread->state == "in_call" ? wait.thread->idle_ns : 0);
  }
  return least;
}

// The moment that the most stretches cover. A state that is stale, or of a rank that died early,
// lies before it.
double busiest_moment(const std::vector<Stretch>& stretches) {
  std::vector<double> starts;
  std::vector<double> ends;
  for (const Stretch& stretch : stretches) {
    starts.push_back(stretch.from_s + least_blocked_s);
    ends.push_back(stretch.to_s);
  }
  std::ranges::sort(starts);
  std::ranges::sort(ends);
  std::pair<std::ptrdiff_t, double> best{};
  for (std::ptrdiff_t over = 0; over < std::ssize(ends) && std::isfinite(ends[over]); ++over) {
    const auto begun = std::ranges::upper_bound(starts, ends[over]) - starts.begin();
    best = std::max(best, {begun - over, ends[over]});
  }
  return best.second;
}

}  // namespace

std::vector<double> common_blocked_time(const JobSnapshot& snapshot) {
  const CommonClock clock(snapshot.job);
  std::vector<Stretch> stretches;
  for (const Rank& rank : snapshot.job.ranks) {
    if (rank.report.incomplete || rank.report.live_omitted != 0) continue;
    const double last = clock.last_sign_s(rank);
    const double idle = CommonClock::seconds(blocked_ns(rank, snapshot.waits[rank.number()]));
    if (rank.finalized()) stretches.push_back({rank.number(), last, INFINITY});
    if (idle >= least_blocked_s) stretches.push_back({rank.number(), last - idle, last});
  }
  const double moment = busiest_moment(stretches);
  std::vector<double> blocked_s(snapshot.job.size);
  for (const Stretch& stretch : stretches) {
    if (stretch.from_s + least_blocked_s <= moment && moment <= stretch.to_s) {
      blocked_s[stretch.rank] = moment - stretch.from_s;
    }
  }
  return blocked_s;
}

}  // namespace mpireq::analyse
