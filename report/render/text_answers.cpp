// The first lines: is anything wrong, where does the time go, who is late, and why.
#include <fmt/core.h>

#include "report/analyse/lines.hpp"
#include "report/analyse/words.hpp"
#include "report/render/answers.hpp"
#include "report/render/text_sections.hpp"
#include "report/render/text_stack.hpp"

namespace mpireq::render {
namespace {

constexpr std::size_t label_width = 11;

void write_answer(Page& page, std::string_view label, const Answer& answer) {
  page.hanging(fmt::format("{:<{}}", label, label_width), answer.style,
               fmt::format("{}{}{}", answer.headline, answer.detail.empty() ? "" : answer.joint,
                           answer.detail));
}

void write_costliest(Page& page, const analyse::Job& job) {
  const auto lines = analyse::lines_by_time(job);
  if (lines.empty() || job.mpi_ns == 0) return;
  const analyse::Site& site = lines.front().site();
  const auto lead =
      analyse::percent(analyse::ratio(site.figures.time_ns, job.mpi_ns)) + " of it is ";
  write_answer(page, "", {lead + name_site(site, page_width - label_width - lead.size())});
}

}  // namespace

void write_answers(Page& page, const analyse::Job& job, const Settings& /*settings*/) {
  page.gap();
  page.hanging("mpireq: ", Style::bold, title_of(job) + setting_of(job));
  if (job.slowness.is_traced) write_answer(page, "Waiting", why_do_ranks_wait(job));
  write_answer(page, "Checks", is_anything_wrong(job));
  if (!job.hang.cause.empty())
    write_answer(page, "Cause", {.headline = job.hang.cause, .style = Style::warning});
  if (const auto ranks = job.selected_ranks().size(); ranks != 0) {
    write_answer(page, "MPI time", how_much_mpi_time(job));
    write_costliest(page, job);
    if (ranks > 1) write_answer(page, "Late rank", which_rank_is_late(job));
    write_answer(page, "Efficiency", how_efficient(job));
  }
  page.gap();
}

}  // namespace mpireq::render
