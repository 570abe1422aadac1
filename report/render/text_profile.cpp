// The tables of call sites, routines and requests.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/analyse/words.hpp"
#include "report/render/table.hpp"
#include "report/render/text_sections.hpp"
#include "report/render/text_stack.hpp"

namespace mpireq::render {
namespace {

using analyse::duration;
using analyse::Figures;
using analyse::Job;
using analyse::percent;
using analyse::ratio;
using analyse::Site;
using analyse::with_commas;

std::string bytes_or_dash(std::uint64_t bytes) {
  return bytes == 0 ? "-" : analyse::byte_size(bytes);
}

std::string mean_or_dash(std::uint64_t time_ns, std::uint64_t count) {
  return count == 0 ? "-" : duration(time_ns / count);
}

// "3 (2.1x)": the rank with the most time, against the mean of those that have these figures.
std::string spread(const Figures& figures) {
  const auto& slowest = figures.slowest();
  if (figures.by_rank.size() == 1) return fmt::format("only {}", slowest.rank);
  const auto ranks = static_cast<double>(figures.by_rank.size());
  return fmt::format("{} ({:.1f}x)", slowest.rank,
                     std::max(ratio(slowest.time_ns, figures.time_ns) * ranks, 1.0));
}

std::string created_by_kind(const Job& job) {
  std::vector<std::pair<std::string, std::uint64_t>> kinds(job.requests.by_kind.begin(),
                                                           job.requests.by_kind.end());
  std::stable_sort(kinds.begin(), kinds.end(),
                   [](const auto& left, const auto& right) { return left.second > right.second; });
  std::vector<std::string> parts;
  parts.reserve(kinds.size());
  for (const auto& [kind, count] : kinds) parts.push_back(with_commas(count) + " " + kind);
  return fmt::format("{}", fmt::join(parts, ", "));
}

Table::Name name_among(const Site* site, const std::vector<const Site*>& all) {
  return [site, &all](std::size_t width) { return name_apart(*site, all, width); };
}

}  // namespace

void write_sites(Page& page, const Job& job, const Settings& settings) {
  const auto sites = job.sites_by_time();
  Table table("Call sites by time, summed over ranks (--details for more on each)",
              {"time", "of MPI", "calls", "most on"}, "call");
  table.explain(
      "most on: the rank with the most time in this call, and that time against the mean");
  for (const Site* site : std::span(sites).first(std::min(sites.size(), settings.top))) {
    const Figures& figures = site->figures;
    table.add({duration(figures.time_ns), percent(ratio(figures.time_ns, job.mpi_ns)),
               with_commas(figures.calls), spread(figures)},
              name_among(site, sites));
  }
  table.write(page, sites.size());
}

void write_routines(Page& page, const Job& job, const Settings& settings) {
  std::vector<const std::pair<const std::string, Figures>*> routines;
  routines.reserve(job.routines.size());
  for (const auto& routine : job.routines) routines.push_back(&routine);
  std::stable_sort(routines.begin(), routines.end(), [](const auto* left, const auto* right) {
    return left->second.time_ns > right->second.time_ns;
  });
  routines.resize(std::min(routines.size(), settings.top));
  Table table("Routines, with the least, mean and most time of one call",
              {"time", "of MPI", "calls", "least", "mean", "most", "bytes"}, "routine");
  for (const auto* routine : routines) {
    const Figures& figures = routine->second;
    const auto timed = std::min<std::uint64_t>(figures.timed_calls, 1);
    table.add({duration(figures.time_ns), percent(ratio(figures.time_ns, job.mpi_ns)),
               with_commas(figures.calls), mean_or_dash(figures.min_ns, timed),
               mean_or_dash(figures.time_ns, figures.calls), mean_or_dash(figures.max_ns, timed),
               bytes_or_dash(figures.bytes)},
              routine->first);
  }
  table.write(page, job.routines.size());
}

void write_requests(Page& page, const Job& job, const Settings& settings) {
  const auto& totals = job.requests;
  if (totals.created == 0) return;
  page.gap();
  page.hanging("Requests: ", Style::bold,
               fmt::format("{} created ({}), {}{} completed, {} live; at most {} at once on a rank",
                           with_commas(totals.created), created_by_kind(job),
                           totals.started == 0 ? "" : with_commas(totals.started) + " started, ",
                           with_commas(totals.completed), with_commas(totals.live),
                           with_commas(totals.peak_live)));

  auto sites = job.sites_by_time();
  std::erase_if(sites, [](const Site* site) { return !site->requests; });
  std::stable_sort(sites.begin(), sites.end(), [](const Site* left, const Site* right) {
    return std::tie(left->requests->wait_ns, left->requests->created) >
           std::tie(right->requests->wait_ns, right->requests->created);
  });
  Table table("Requests by the line that created them", {"waited", "pre-wait", "count", "bytes"},
              "created by");
  table.explain("waited: the time of the waits and tests that completed them");
  table.explain(
      "pre-wait: their time in flight before that, which may have gone to other MPI calls");
  for (const Site* site : std::span(sites).first(std::min(sites.size(), settings.top))) {
    const auto& requests = *site->requests;
    table.add(
        {duration(requests.wait_ns),
         requests.samples == 0 ? "-" : percent(ratio(requests.overlap_ns, requests.lifetime_ns)),
         with_commas(std::max(requests.created, requests.started)),
         bytes_or_dash(site->figures.bytes)},
        name_among(site, sites));
  }
  table.write(page, sites.size());
}

}  // namespace mpireq::render
