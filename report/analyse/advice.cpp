// Advice, where the numbers carry it. docs/viewer.md states each rule's thresholds.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/analyse/analyses.hpp"
#include "report/analyse/balance.hpp"
#include "report/analyse/words.hpp"

namespace mpireq::analyse {
namespace {

constexpr double nearly_all = 0.9;
constexpr std::uint64_t least_stake_ns = 1'000'000;

// Of the time of the ranks that have the site: one rank's trouble must not vanish among many.
double share_of_run(const Job& job, const Site& site, std::uint64_t time_ns) {
  std::uint64_t profiled_ns = 0;
  for (const RankShare& share : site.figures.by_rank) {
    profiled_ns += job.find_rank(share.rank)->report.profiled_ns;
  }
  return ratio(time_ns, profiled_ns);
}

std::optional<Advice> waited_at_once(const Job& job, const Site& site) {
  if (!site.requests || site.requests->samples < 4) return std::nullopt;
  const auto& requests = *site.requests;
  const double at_once = ratio(requests.waited_at_once, requests.samples);
  if (at_once < 0.75) return std::nullopt;  // a first call is slow, and may be one of few
  const double share = share_of_run(job, site, requests.wait_ns);
  if (share < 0.05) return std::nullopt;
  return Advice{
      .rule = "waited-at-once",
      .time_ns = requests.wait_ns,
      .message = fmt::format("{} of {} were waited on at once", percent(at_once),
                             counted(requests.completed, "request")),
      .hint = "post the request earlier, and do the work that does not need it before the wait"};
}

std::optional<Advice> repeated_message(const Job& job, const Site& site) {
  const Figures& figures = site.figures;
  const double repeats = ratio(figures.repeats, figures.calls);
  if ((site.kind != "isend" && site.kind != "irecv") || repeats < nearly_all ||
      figures.calls < 100 * figures.by_rank.size()) {
    return std::nullopt;
  }
  // A persistent request saves only part of the cost of posting, and none of the waiting.
  const double share = share_of_run(job, site, figures.time_ns);
  if (share < 0.01) return std::nullopt;
  return Advice{
      .rule = "repeated-message",
      .time_ns = figures.time_ns,
      .message = fmt::format("{} of {} repeat the one before; posting them took {} ({} of the run)",
                             percent(repeats), counted(figures.calls, "call"),
                             duration(figures.time_ns), percent(share)),
      .hint = fmt::format("make one persistent request with {}, and MPI_Start it each time",
                          site.kind == "isend" ? "MPI_Send_init" : "MPI_Recv_init")};
}

std::optional<Advice> polling(const Job& job, const Site& site) {
  const Figures& figures = site.figures;
  const double empty = ratio(figures.empty_polls, figures.calls);
  if (figures.empty_polls < 1000 || empty < nearly_all) return std::nullopt;
  const RankShare& worst = figures.slowest();
  const double share = ratio(worst.time_ns, job.find_rank(worst.rank)->report.profiled_ns);
  if (share < 0.2) return std::nullopt;
  return Advice{
      .rule = "polling",
      .time_ns = figures.time_ns,
      .message = fmt::format("{} of {} found nothing, and took {} of the run of rank {} ({})",
                             with_commas(figures.empty_polls), counted(figures.calls, "poll"),
                             percent(share), worst.rank, duration(worst.time_ns)),
      .hint = "do more work between polls; with nothing to do, block in MPI_Waitany or MPI_Probe"};
}

std::optional<Advice> late_rank(const Job& job) {
  const auto late = find_lateness(job);
  if (!late) return std::nullopt;
  const auto others = job.selected_ranks().size() - late->ranks.size();
  const bool one = late->ranks.size() == 1;
  return Advice{
      .rule = "late-rank",
      .site = late->site,
      .ranks = late->ranks,
      .time_ns = (late->others_mpi_ns - late->mpi_ns) * others,
      .message = fmt::format("the others wait for {}: {} spent {} in MPI, a typical rank {}",
                             name_ranks(late->ranks), one ? "it" : "the latest",
                             duration(late->mpi_ns), duration(late->others_mpi_ns)),
      .hint = fmt::format("the delay starts before this call: give {} less work, or check that {} "
                          "a core alone",
                          one ? "that rank" : "those ranks", one ? "it has" : "each has")};
}

}  // namespace

void advise(Job& job) {
  for (const Site* site : job.sites_by_time()) {
    for (const auto rule : std::array{waited_at_once, repeated_message, polling}) {
      auto advice = rule(job, *site);
      if (!advice || advice->time_ns < least_stake_ns) continue;
      advice->site = job.id_of(site);
      for (const RankShare& share : site->figures.by_rank) advice->ranks.push_back(share.rank);
      job.advice.push_back(std::move(*advice));
    }
  }
  if (auto advice = late_rank(job)) job.advice.push_back(std::move(*advice));
  std::stable_sort(
      job.advice.begin(), job.advice.end(),
      [](const Advice& left, const Advice& right) { return left.time_ns > right.time_ns; });
}

}  // namespace mpireq::analyse
