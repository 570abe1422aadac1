#include "report/analyse/waits/recent_time.hpp"

#include <algorithm>
#include <functional>

namespace mpireq::analyse::waits {
namespace {

void add_to(std::vector<Blame>& blames, const Blame& more) {
  const auto known = std::ranges::find_if(blames, [&](const Blame& each) {
    return each.rank == more.rank && each.place == more.place;
  });
  known == blames.end() ? blames.push_back(more) : void(known->share += more.share);
}

void scale_to(std::span<Blame> blames, double total) {
  double sum = 0;
  for (const Blame& each : blames) sum += each.share;
  for (Blame& each : blames)
    each.share = sum > 0 ? static_cast<float>(each.share * total / sum) : 0;
}

}  // namespace

RecentTime::Sums RecentTime::sum(int rank, std::int64_t begin, std::int64_t end) const {
  Sums sums;
  for (auto span = spans_.rbegin(); span != spans_.rend() && span->end > begin; ++span) {
    const auto ns = static_cast<float>(std::min(span->end, end) - std::max(span->begin, begin));
    if (ns <= 0) continue;
    const bool is_wait = span->blames[0].rank >= 0;
    (is_wait ? sums.wait_ns : sums.work_ns) += ns;
    if (!is_wait) add_to(sums.work, {rank, span->place, ns});
    for (const Blame& blame : span->blames) {
      if (blame.rank >= 0) add_to(sums.waits, {blame.rank, blame.place, blame.share * ns});
    }
  }
  return sums;
}

Blames RecentTime::explain(int rank, std::int64_t came_ns, const RecentTime& waiter,
                           std::int64_t waits_from_ns, std::int64_t met_ns) const {
  met_ns = std::min(std::max({met_ns, known_since(), waiter.known_since()}), waits_from_ns);
  Sums late = sum(rank, met_ns, came_ns);
  const Sums early = waiter.sum(rank, met_ns, waits_from_ns);
  for (const Blame& done : early.work) add_to(late.work, {rank, done.place, -done.share});
  std::erase_if(late.work, [](const Blame& each) { return each.share <= 0; });
  // Ranks in different roles do their equal work in different places.
  scale_to(late.work, std::max(late.work_ns - early.work_ns, 0.0));
  scale_to(late.waits, std::max(late.wait_ns - early.wait_ns, 0.0));
  for (const Blame& passed_on : late.waits) add_to(late.work, passed_on);
  std::erase_if(late.work, [](const Blame& each) { return each.share <= 0; });
  Blames largest;
  std::partial_sort_copy(
      late.work.begin(), late.work.end(), largest.begin(), largest.end(),
      [](const Blame& left, const Blame& right) { return left.share > right.share; });
  scale_to(largest, 1);
  return largest;
}

}  // namespace mpireq::analyse::waits
