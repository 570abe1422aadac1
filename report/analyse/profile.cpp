#include "report/analyse/profile.hpp"

#include <algorithm>
#include <cstdlib>

namespace mpireq::analyse {
namespace {

bool takes_less(const RankShare& left, const RankShare& right) {
  return left.time_ns < right.time_ns;
}

void add_requests(format::SiteRequests& sum, const format::SiteRequests& more) {
  sum.created += more.created;
  sum.started += more.started;
  sum.completed += more.completed;
  sum.freed += more.freed;
  sum.live += more.live;
  sum.peak_live = std::max(sum.peak_live, more.peak_live);
  sum.wait_ns += more.wait_ns;
  sum.polls += more.polls;
  sum.samples += more.samples;
  sum.lifetime_ns += more.lifetime_ns;
  sum.overlap_ns += more.overlap_ns;
  sum.waited_at_once += more.waited_at_once;
}

}  // namespace

void Figures::add(std::int64_t rank, const format::Site& site) {
  if (site.timed_calls != 0) {
    min_ns = timed_calls == 0 ? site.min_ns : std::min(min_ns, site.min_ns);
  }
  max_ns = std::max(max_ns, site.max_ns);
  calls += site.calls;
  timed_calls += site.timed_calls;
  time_ns += site.time_ns;
  empty_polls += site.empty_polls;
  repeats += site.repeats;
  bytes += site.bytes;
  for (const auto& [bucket, count] : site.sizes) sizes[bucket] += count;

  auto share = by_rank.end();  // ranks mostly come in order
  while (share != by_rank.begin() && std::prev(share)->rank >= rank) --share;
  if (share == by_rank.end() || share->rank != rank) share = by_rank.insert(share, {rank});
  share->calls += site.calls;
  share->time_ns += site.time_ns;
  share->bytes += site.bytes;
}

std::map<std::uint64_t, std::uint64_t> Figures::histogram() const {
  std::map<std::uint64_t, std::uint64_t> buckets;
  for (const auto& [least, count] : sizes) {
    buckets[std::strtoull(least.c_str(), nullptr, 10)] += count;
  }
  return buckets;
}

const RankShare& Figures::fastest() const {
  return *std::min_element(by_rank.begin(), by_rank.end(), takes_less);
}

const RankShare& Figures::slowest() const {
  return *std::max_element(by_rank.begin(), by_rank.end(), takes_less);
}

void Site::add(const Rank& rank, const format::Site& site) {
  figures.add(rank.number(), site);
  if (site.requests) add_requests(requests ? *requests : requests.emplace(), *site.requests);
  if (!site.last) return;
  const Arguments latest(rank, *site.last);
  if (arguments) {
    arguments->keep_common(latest);
  } else {
    arguments = latest;
  }
}

}  // namespace mpireq::analyse
