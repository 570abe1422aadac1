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

}  // namespace

std::optional<Lateness> find_lateness(const Job& job) {
  auto ranks = job.selected_ranks();
  if (ranks.size() < 2) return std::nullopt;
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
  return lateness;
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
