// For --details: all that is known of the costliest call sites.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/analyse/words.hpp"
#include "report/render/facts.hpp"
#include "report/render/text_sections.hpp"
#include "report/render/text_stack.hpp"

namespace mpireq::render {

using analyse::duration;
using analyse::percent;
using analyse::ratio;

namespace {

void write_stacks_of_line(Page& page, const analyse::Line& line, std::size_t most) {
  for (const auto& stack : std::span(line.stacks).first(std::min(line.stacks.size(), most))) {
    const analyse::Site& site = *stack.site;
    page.hanging("  stack      ", Style::bold,
                 fmt::format("{} in {}", duration(site.figures.time_ns),
                             analyse::counted(site.figures.calls, "call")));
    write_source_and_callers(page, site, site.stack.size() + 1);
  }
  if (line.stacks.size() <= most) return;
  page.line(
      fmt::format("  and {} (--top N)", analyse::counted(line.stacks.size() - most, "more stack")),
      Style::faint);
}

}  // namespace

void write_details(Page& page, const analyse::Job& job, const Settings& settings) {
  if (!settings.details) return;
  const auto lines = analyse::lines_by_time(job, settings.grouping);
  for (const auto& line : std::span(lines).first(std::min(lines.size(), settings.top))) {
    const analyse::Site* site = &line.site();
    const auto& figures = site->figures;
    page.gap();
    page.labelled(
        0, "site: ", Style::bold,
        fmt::format("{} in {}, {} of MPI time and {} of the run", duration(figures.time_ns),
                    site->routine, percent(ratio(figures.time_ns, job.mpi_ns)),
                    percent(ratio(figures.time_ns, job.profiled_ns))));
    write_stack(page, "", *site, site->stack.size() + 1);
    for (const auto& [label, text] : facts_of(*site)) {
      page.hanging(fmt::format("  {:<11}", label), Style::bold, text);
    }
    if (line.sum) write_stacks_of_line(page, line, settings.top);
  }
  page.gap();
}

}  // namespace mpireq::render
