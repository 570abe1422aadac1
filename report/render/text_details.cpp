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

void write_details(Page& page, const analyse::Job& job, const Settings& settings) {
  if (!settings.details) return;
  const auto sites = job.sites_by_cost();
  for (const auto* site : std::span(sites).first(std::min(sites.size(), settings.top))) {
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
  }
  page.gap();
}

}  // namespace mpireq::render
