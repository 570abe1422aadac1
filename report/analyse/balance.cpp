#include "report/analyse/balance.hpp"

#include <algorithm>

#include "report/analyse/words.hpp"

namespace mpireq::analyse {
namespace {

// Under these, a difference between ranks is noise.
constexpr std::uint64_t least_lag_ns = 20'000'000;
constexpr double least_lag_share = 0.1;

double work_ns(const Rank* rank) {
  return static_cast<double>(rank->report.profiled_ns) - static_cast<double>(rank->report.mpi_ns);
}

std::optional<SiteId> where_others_wait(const Job& job, const RankList& late, std::size_t ranks) {
  std::optional<SiteId> worst;
  double most = 0;
  for (SiteId id = 0; id < job.sites.size(); ++id) {
    const Figures& figures = job.sites[id].figures;
    std::uint64_t theirs = 0;
    for (const RankShare& share : figures.by_rank) {
      if (std::binary_search(late.begin(), late.end(), share.rank)) theirs += share.time_ns;
    }
    const double lost =
        ratio(figures.time_ns - theirs, ranks - late.size()) - ratio(theirs, late.size());
    if (lost > most) {
      most = lost;
      worst = id;
    }
  }
  return worst;
}

std::uint64_t scale(std::uint64_t value, double factor) {
  return static_cast<std::uint64_t>(std::min(static_cast<double>(value) * factor, 1e19));
}

// Of the average one of `late`, over the average other rank.
double extra_work(const Site& site, const RankList& late, std::size_t ranks) {
  std::uint64_t theirs = 0;
  for (const RankShare& share : site.figures.by_rank) {
    if (std::ranges::binary_search(late, share.rank)) theirs += share.work_ns;
  }
  return ratio(theirs, late.size()) - ratio(site.figures.work_ns - theirs, ranks - late.size());
}

// Only a stretch that all ranks have, and at whose end the others do wait.
std::optional<Lateness> lateness_in_a_stretch(const Job& job, std::size_t ranks) {
  std::optional<Lateness> worst;
  const double least =
      std::max(ratio(job.profiled_ns, ranks) * least_lag_share, double{least_lag_ns});
  for (const Stretch& stretch : job.slowness.stretches) {
    const Site& site = job.sites[stretch.to];
    if (site.figures.by_rank.size() < ranks || stretch.slowest_seconds * 1e9 < least) continue;
    const double extra = extra_work(site, {stretch.slowest_rank}, ranks);
    const RankShare& own =
        *std::ranges::find(site.figures.by_rank, stretch.slowest_rank, &RankShare::rank);
    const std::uint64_t others_ns = (site.figures.time_ns - own.time_ns) / (ranks - 1);
    if (extra < least || others_ns < own.time_ns + scale(1, extra / 2)) continue;
    if (worst && worst->extra_work_ns >= scale(1, extra)) continue;
    worst = {{own.rank}, own.time_ns, others_ns, stretch.to, stretch.to, scale(1, extra), false};
  }
  return worst;
}

std::optional<Lateness> lateness_in_total(const Job& job) {
  auto ranks = job.selected_ranks();
  std::stable_sort(ranks.begin(), ranks.end(), [](const Rank* left, const Rank* right) {
    return left->report.mpi_ns < right->report.mpi_ns;
  });
  const Rank* typical = ranks[ranks.size() / 2];
  Lateness lateness{.mpi_ns = ranks.front()->report.mpi_ns,
                    .others_mpi_ns = typical->report.mpi_ns};
  const std::uint64_t lag = lateness.others_mpi_ns - lateness.mpi_ns;
  if (lag < least_lag_ns || ratio(lag, typical->report.profiled_ns) < least_lag_share) {
    return std::nullopt;
  }
  for (const Rank* rank : ranks) {
    if (rank->report.mpi_ns - lateness.mpi_ns > lag / 4) break;
    // Little time in MPI may also mean that it ended early.
    if (work_ns(rank) - work_ns(typical) >= static_cast<double>(lag) / 2) {
      add_rank(lateness.ranks, rank->number());
    }
  }
  if (lateness.ranks.empty()) return std::nullopt;
  lateness.site = where_others_wait(job, lateness.ranks, ranks.size());
  // Ranks in different roles may do equal work before different calls. So a stretch that some lack
  // is named only if it fits the lag, and none that all have does.
  for (const bool is_common : {true, false}) {
    for (const Stretch& stretch : job.slowness.stretches) {
      const Site& site = job.sites[stretch.to];
      const std::uint64_t extra =
          scale(1, std::max(extra_work(site, lateness.ranks, ranks.size()), 0.0));
      const bool fits = is_common ? site.figures.by_rank.size() == ranks.size() && extra >= lag / 10
                                  : extra >= lag / 2 && extra <= scale(lag, 1.25);
      if (!fits || extra <= lateness.extra_work_ns) continue;
      lateness.work_site = stretch.to;
      lateness.extra_work_ns = extra;
    }
    if (lateness.extra_work_ns >= lag / 2) break;
  }
  return lateness;
}

}  // namespace

std::optional<Lateness> find_lateness(const Job& job) {
  const std::size_t ranks = job.selected_ranks().size();
  if (ranks < 2) return std::nullopt;
  auto lateness = lateness_in_total(job);
  return lateness ? lateness : lateness_in_a_stretch(job, ranks);
}

Overlap estimate_overlap(const Job& job) {
  Overlap overlap;
  for (const Site& site : job.sites) {
    if (!site.requests) continue;
    const double factor = ratio(site.requests->completed, site.requests->samples);
    overlap.lifetime_ns += scale(site.requests->lifetime_ns, factor);
    overlap.overlap_ns += scale(site.requests->overlap_ns, factor);
  }
  // A receive that is pending during a blocking send overlaps with nothing of use. A rank's time
  // outside MPI limits that, unless its threads were in MPI at the same time.
  double most = 0;
  for (const Rank* rank : job.selected_ranks()) {
    const auto& report = rank->report;
    const double outside =
        report.thread_level == "multiple" ? static_cast<double>(report.profiled_ns) : work_ns(rank);
    most += std::max(outside, 0.0) * static_cast<double>(report.requests.peak_live);
  }
  overlap.work_ns = std::min(overlap.overlap_ns, scale(1, most));
  return overlap;
}

}  // namespace mpireq::analyse
