#include "report/analyse/profile.hpp"

#include <algorithm>
#include <cstdlib>

namespace mpireq::analyse {
namespace {

bool takes_less(const RankShare& left, const RankShare& right) {
  return left.time_ns < right.time_ns;
}

}  // namespace

void Figures::add(std::int64_t rank, const format::Site& site) {
  CallFigures::add(site);

  auto share = by_rank.end();  // ranks mostly come in order
  while (share != by_rank.begin() && std::prev(share)->rank >= rank) --share;
  if (share == by_rank.end() || share->rank != rank) share = by_rank.insert(share, {rank});
  share->calls += site.calls;
  share->time_ns += site.time_ns;
  share->bytes += site.bytes;
  share->work_ns += site.work_ns;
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
  if (site.work_ns > most_work_ns) {
    most_work_ns = site.work_ns;
    follows = site.follows ? std::optional(rank.sites[*site.follows]) : std::nullopt;
  }
  figures.add(rank.number(), site);
  if (site.requests) format::add_up(requests ? *requests : requests.emplace(), *site.requests);
  if (!site.last) return;
  const Arguments latest(rank, *site.last);
  if (arguments) {
    format::keep_common(*arguments, latest);
  } else {
    arguments = latest;
  }
}

}  // namespace mpireq::analyse
