#include "report/analyse/hang/steps.hpp"

#include <algorithm>
#include <cmath>

#include "report/analyse/hang/common_clock.hpp"

namespace mpireq::analyse {
namespace {

struct Interval {
  std::int64_t rank = 0;
  double from_s = 0;
  double to_s = 0;
};

// Many a correct program polls for a while, with a time limit of its own.
constexpr std::uint64_t long_poll_ns = 5'000'000'000;

// A loop that computes between its polls may end when its work is done.
bool only_polls(const JobSnapshot& snapshot, const Wait& wait) {
  constexpr std::uint64_t longest_gap_ns = 10'000;
  const Rank& rank = *wait.rank;
  const Site& site = snapshot.job.site_of(rank, *wait.thread->site);
  const auto& shares = site.figures.by_rank;
  const auto share = std::ranges::lower_bound(shares, rank.number(), {}, &RankShare::rank);
  if (share != shares.end() && share->rank == rank.number() &&
      share->calls >= wait.thread->idle_ns / longest_gap_ns) {
    return true;
  }
  const auto current = std::ranges::find(rank.stacks, wait.thread->id, &CurrentStack::thread);
  if (current == rank.stacks.end() || site.stack.empty()) return false;
  const symbolize::Stack& sampled = snapshot.job.sites[current->site].stack;
  return current->motion == "blocked" || std::ranges::count(sampled, site.stack.front()) != 0;
}

std::uint64_t blocked_ns(const JobSnapshot& snapshot, const Rank& rank, Polling polling) {
  const std::vector<Wait>& waits = snapshot.waits[rank.number()];
  const format::RankReport& report = rank.report;
  if (waits.empty() || report.end == "aborted" || !report.end_cause.empty()) return 0;
  if (has_other_callers(rank, waits)) return 0;
  std::uint64_t least = UINT64_MAX;
  for (const Wait& wait : waits) {
    const std::uint64_t idle_ns = wait.thread->idle_ns;
    const bool is_long =
        snapshot.job.ended || idle_ns >= std::min(long_poll_ns, report.stall_ns - 1);
    const bool blocks =
        !wait.is_polling() || (polling == Polling::blocks && is_long && only_polls(snapshot, wait));
    least = std::min(least, blocks ? idle_ns : 0);
  }
  return least;
}

// The moment that the most intervals cover. A state that is stale, or of a rank that died early,
// lies before it.
double busiest_moment(const std::vector<Interval>& intervals) {
  std::vector<double> starts;
  std::vector<double> ends;
  for (const Interval& interval : intervals) {
    starts.push_back(interval.from_s + least_blocked_s);
    ends.push_back(interval.to_s);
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

bool has_other_callers(const Rank& rank, const std::vector<Wait>& waits) {
  const format::RankReport& report = rank.report;
  // Below MPI_THREAD_MULTIPLE no thread may call MPI while one is in it. A program that has two
  // threads call MPI without leave gets the benefit of the doubt.
  if (report.thread_level == "serialized") return false;
  if (report.thread_level != "multiple" && report.threads.size() <= 1) return false;
  // Only a thread of the program that runs can wake one that is parked.
  const std::size_t parked = std::ranges::count(rank.stacks, "parked", &CurrentStack::motion);
  const auto threads = std::max<std::uint64_t>(report.program_threads, report.threads.size());
  return report.program_threads == 0 || waits.size() + parked < threads;
}

std::vector<double> common_blocked_time(const JobSnapshot& snapshot, Polling polling) {
  const CommonClock clock(snapshot.job);
  std::vector<Interval> intervals;
  for (const Rank& rank : snapshot.job.ranks) {
    if (rank.report.incomplete || rank.report.live_omitted != 0) continue;
    const double last = clock.last_sign_s(rank);
    const double idle = CommonClock::seconds(blocked_ns(snapshot, rank, polling));
    if (rank.finalized()) intervals.push_back({rank.number(), last, INFINITY});
    if (idle >= least_blocked_s) intervals.push_back({rank.number(), last - idle, last});
  }
  const double moment = busiest_moment(intervals);
  std::vector<double> blocked_s(snapshot.job.size);
  for (const Interval& interval : intervals) {
    if (interval.from_s + least_blocked_s <= moment && moment <= interval.to_s) {
      blocked_s[interval.rank] = moment - interval.from_s;
    }
  }
  return blocked_s;
}

}  // namespace mpireq::analyse
