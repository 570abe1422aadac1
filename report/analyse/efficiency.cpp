// What the profile alone says of why a job is slow: its efficiency, regions and stretches of work.
#include <algorithm>
#include <map>

#include "report/analyse/analyses.hpp"
#include "report/analyse/words.hpp"

namespace mpireq::analyse {
namespace {

double seconds(std::uint64_t ns) { return static_cast<double>(ns) / 1e9; }

// Useful time is what is not spent in MPI.
struct UsefulTime {
  double sum = 0, most = 0, longest_run = 0, ranks = 0;

  void add(std::uint64_t run_ns, std::uint64_t mpi_ns) {
    const double useful = seconds(run_ns - std::min(mpi_ns, run_ns));
    sum += useful;
    most = std::max(most, useful);
    longest_run = std::max(longest_run, seconds(run_ns));
    ++ranks;
  }

  Efficiency efficiency() const {
    const double load_balance = most > 0 ? std::min(sum / ranks / most, 1.0) : 1;
    const double communication = longest_run > 0 ? most / longest_run : 1;
    return {load_balance * communication, load_balance, communication};
  }
};

}  // namespace

void find_efficiency(Job& job) {
  UsefulTime whole;
  std::map<std::string_view, std::pair<Region, UsefulTime>> regions;
  for (const Rank* rank : job.selected_ranks()) {
    whole.add(rank->report.profiled_ns, rank->report.mpi_ns);
    for (const format::Region& own : rank->report.regions) {
      auto& [region, useful] = regions[own.name];
      region.name = own.name;
      region.calls += own.calls;
      region.seconds += seconds(own.time_ns);
      region.mpi_seconds += seconds(own.mpi_ns);
      add_rank(region.ranks, rank->number());
      useful.add(own.time_ns, own.mpi_ns);
    }
  }
  Slowness& slowness = job.slowness;
  slowness.efficiency = whole.efficiency();
  for (auto& [name, found] : regions) {
    found.first.efficiency = found.second.efficiency();
    slowness.regions.push_back(std::move(found.first));
  }
  std::ranges::stable_sort(slowness.regions, std::greater(), &Region::seconds);

  for (const Site& site : job.sites) {
    if (site.figures.work_ns == 0) continue;
    const RankShare& slowest =
        *std::ranges::max_element(site.figures.by_rank, {}, &RankShare::work_ns);
    slowness.stretches.push_back({site.follows, job.id_of(&site), seconds(site.figures.work_ns),
                                  slowest.rank, seconds(slowest.work_ns)});
  }
  std::ranges::stable_sort(slowness.stretches, std::greater(), &Stretch::seconds);
}

}  // namespace mpireq::analyse
