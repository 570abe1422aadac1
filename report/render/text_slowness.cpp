// Why the job is slow: the waits with their causes, the regions, and the work between calls.
#include <fmt/core.h>

#include "report/analyse/words.hpp"
#include "report/render/text_sections.hpp"
#include "report/render/text_stack.hpp"

namespace mpireq::render {
namespace {

constexpr double least_shown_share = 0.01;  // of the run

std::string in_seconds(double seconds) {
  return analyse::duration(static_cast<std::uint64_t>(std::clamp(seconds * 1e9, 0.0, 1e19)));
}

std::string_view name_waiting(const analyse::Waiting& waiting) {
  if (waiting.cause == "late-sender") return "waiting for a late sender";
  if (waiting.cause == "late-receiver") return "waiting for a late receiver";
  return waiting.cause == "collective" ? "waiting for the last rank of a collective"
                                       : "of transfer";
}

}  // namespace

void write_waits(Page& page, const analyse::Job& job, const Settings& settings) {
  const double run = job.slowness.traced_seconds;
  for (std::size_t shown = 0; const analyse::Waiting& waiting : job.slowness.waits) {
    if (shown++ == settings.top || waiting.seconds < least_shown_share * run) break;
    page.gap();
    page.labelled(0, "wait: ", Style::bold,
                  fmt::format("{} {} ({} of the run), on {}", in_seconds(waiting.seconds),
                              name_waiting(waiting), analyse::percent(waiting.seconds / run),
                              analyse::name_ranks(waiting.ranks)));
    write_stack(page, "in ", job.sites[waiting.site], 1);
    if (waiting.posted != waiting.site)
      write_stack(page, "for the request of ", job.sites[waiting.posted], 0);
    for (const analyse::Cause& cause : waiting.caused_by) {
      if (cause.seconds < waiting.seconds / 10) break;
      page.paragraph(
          2, fmt::format("{} is caused by {}", in_seconds(cause.seconds), name_cause(job, cause)));
      if (!cause.hot_stack.empty()) write_source_and_callers(page, {.stack = cause.hot_stack}, 3);
    }
  }
  page.gap();
}

void write_regions(Page& page, const analyse::Job& job, const Settings& settings) {
  if (job.slowness.regions.empty()) return;
  page.gap();
  page.line("Regions, with the times of the average rank that has them", Style::bold);
  page.line(
      fmt::format("{:>10} {:>10} {:>12} {:>13}  name", "time", "in MPI", "calls", "load balance"),
      Style::faint);
  for (std::size_t shown = 0; const analyse::Region& region : job.slowness.regions) {
    if (shown++ == settings.top) {
      page.line(
          fmt::format("and {} (--top N)",
                      analyse::counted(job.slowness.regions.size() - settings.top, "more region")));
      break;
    }
    const std::size_t ranks = region.ranks.size();
    page.hanging(fmt::format("{:>10} {:>10} {:>12} {:>13}  ",
                             in_seconds(region.seconds / static_cast<double>(ranks)),
                             in_seconds(region.mpi_seconds / static_cast<double>(ranks)),
                             analyse::with_commas(region.calls / ranks),
                             analyse::percent(region.efficiency.load_balance)),
                 Style::plain, region.name);
  }
  page.gap();
}

void write_stretches(Page& page, const analyse::Job& job, const Settings& settings) {
  const double least = least_shown_share * static_cast<double>(job.profiled_ns) / 1e9;
  for (std::size_t shown = 0; const analyse::Stretch& stretch : job.slowness.stretches) {
    if (shown == settings.top || stretch.seconds < least) break;
    if (shown++ == 0) {
      page.gap();
      page.line("Work outside MPI", Style::bold);
      page.line(fmt::format("{:>10} {:>10} {:>8}  where", "mean", "most", "on rank"), Style::faint);
    }
    const auto ranks = static_cast<double>(job.sites[stretch.to].figures.by_rank.size());
    page.hanging(fmt::format("{:>10} {:>10} {:>8}  ", in_seconds(stretch.seconds / ranks),
                             in_seconds(stretch.slowest_seconds), stretch.slowest_rank),
                 Style::plain, name_stretch(job, stretch.from, stretch.to));
  }
  page.gap();
}

}  // namespace mpireq::render
