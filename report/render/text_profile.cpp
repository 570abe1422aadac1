// The tables of call sites, routines and requests.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/analyse/words.hpp"
#include "report/render/row_names.hpp"
#include "report/render/table.hpp"
#include "report/render/text_sections.hpp"

namespace mpireq::render {
namespace {

using analyse::duration;
using analyse::Figures;
using analyse::Job;
using analyse::Line;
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

Table::Name forks_in_table(const analyse::LineStack& stack) {
  return [&stack](std::size_t width) { return name_forks(stack, width); };
}

void add_line(Table& table, std::vector<std::string> figures, const Line& line) {
  table.add(std::move(figures),
            [&line](std::size_t width) { return name_row(line.site(), width); });
  const analyse::LineStack& first = line.stacks.front();
  if (!line.sum && !first.forks.empty()) table.add_beneath({}, forks_in_table(first));
}

std::vector<std::string> time_figures(const Job& job, const Figures& figures) {
  return {duration(figures.time_ns), percent(ratio(figures.time_ns, job.mpi_ns)),
          with_commas(figures.calls), spread(figures)};
}

void add_stacks(Table& table, const Job& job, const Line& line) {
  constexpr std::size_t most = 3;
  for (const auto& stack : std::span(line.stacks).first(std::min(line.stacks.size(), most))) {
    table.add_beneath(time_figures(job, stack.site->figures), forks_in_table(stack));
  }
  if (line.stacks.size() <= most) return;
  table.add_beneath({}, [more = line.stacks.size() - most](std::size_t) {
    return fmt::format("and {} (--group-by stack)", analyse::counted(more, "more stack"));
  });
}

std::uint64_t operations_of(const Line& line) {
  const auto& requests = line.site().requests;
  return requests ? std::max(requests->created, requests->started) : 0;
}

}  // namespace

void write_sites(Page& page, const Job& job, const Settings& settings) {
  const auto lines = analyse::lines_by_time(job, settings.grouping);
  Table table("Call sites by time, summed over ranks (--details for more on each)",
              {"time", "of MPI", "calls", "most on"}, "call");
  table.explain(
      "most on: the rank with the most time in this call, and that time against the mean");
  for (const Line& line : std::span(lines).first(std::min(lines.size(), settings.top))) {
    add_line(table, time_figures(job, line.site().figures), line);
    if (line.sum) add_stacks(table, job, line);
  }
  table.write(page, lines.size());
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

  auto lines = analyse::lines_by_time(job, settings.grouping);
  std::erase_if(lines, [](const Line& line) { return !line.site().requests; });
  std::stable_sort(lines.begin(), lines.end(), [](const Line& left, const Line& right) {
    return operations_of(left) > operations_of(right);
  });
  Table table("Requests by the line that created them", {"count", "lifetime", "bytes"},
              "created by");
  table.explain("lifetime: the mean time from the start to the completion, in a sample of them");
  for (const Line& line : std::span(lines).first(std::min(lines.size(), settings.top))) {
    const Site& site = line.site();
    add_line(table,
             {with_commas(operations_of(line)),
              mean_or_dash(site.requests->lifetime_ns, site.requests->samples),
              bytes_or_dash(site.figures.bytes)},
             line);
  }
  table.write(page, lines.size());
}

}  // namespace mpireq::render
