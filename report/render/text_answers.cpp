// The first lines: is anything wrong, where does the time go, who is late, what overlaps.
#include <fmt/format.h>

#include <algorithm>

#include "report/analyse/balance.hpp"
#include "report/analyse/words.hpp"
#include "report/render/text_sections.hpp"
#include "report/render/text_stack.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::render {
namespace {

using analyse::counted;
using analyse::duration;
using analyse::Job;
using analyse::name_ranks;
using analyse::percent;
using analyse::ratio;

constexpr std::size_t label_width = 11;

void answer(Page& page, std::string_view label, const std::string& text,
            Style style = Style::bold) {
  page.hanging(fmt::format("{:<{}}", label, label_width), style, text);
}

std::string title(const Job& job) {
  const auto& first = job.ranks.front().report;
  const auto program = symbolize::base_name(first.program);
  std::string text = fmt::format("{} on {} for {}", program.empty() ? "a job" : program,
                                 counted(job.size, "rank"), duration(job.elapsed_ns));
  if (!first.mpi.empty()) text += fmt::format(", {}", first.mpi);
  if (first.check_mode) text += ", with --check";
  analyse::RankList shown;
  for (const auto* rank : job.selected_ranks()) shown.push_back(rank->number());
  if (shown.size() < job.ranks.size()) {
    text += fmt::format("; showing {}", shown.empty() ? "none of them" : name_ranks(shown));
  }
  return text;
}

std::string how_it_ended(const format::RankReport& report, bool ended) {
  if (report.end == "running") return "still running";
  if (report.end_cause == "MPI_Abort") {
    return report.end_code ? fmt::format("called MPI_Abort with code {}", *report.end_code)
                           : "called MPI_Abort";
  }
  if (report.end_cause == "mpi-error") return "aborted on an MPI error";
  if (report.end_cause == "exit") return "exited without MPI_Finalize";
  if (report.end == "aborted") return "aborted";
  return ended ? "died when the job was ended" : "died (crashed or killed)";
}

void write_trouble(Page& page, const Job& job) {
  const auto errors = static_cast<std::size_t>(std::count_if(
      job.findings.begin(), job.findings.end(),
      [](const auto& finding) { return finding.severity == format::Severity::error; }));
  std::vector<std::string> parts{tally(errors, job.findings.size() - errors)};
  std::map<std::string, analyse::RankList> ends;
  for (const auto* rank : job.selected_ranks()) {
    if (!rank->finalized()) ends[how_it_ended(rank->report, job.ended)].push_back(rank->number());
  }
  for (const auto& [end, ranks] : ends) parts.push_back(name_ranks(ranks) + " " + end);
  if (!job.missing.empty()) parts.push_back(name_ranks(job.missing) + " missing: no readable file");

  Style style = job.findings.empty() && parts.size() == 1 ? Style::good : Style::warning;
  if (errors != 0) style = Style::error;
  answer(page, "Checks", fmt::format("{}", fmt::join(parts, "; ")), style);
}

void write_time(Page& page, const Job& job) {
  const auto sites = job.sites_by_time();
  if (sites.empty() || job.mpi_ns == 0) return answer(page, "MPI time", "none was recorded");
  const auto ranks = job.selected_ranks().size();
  answer(page, "MPI time",
         fmt::format("{} of the run: {} of {} on the average rank",
                     percent(ratio(job.mpi_ns, job.profiled_ns)), duration(job.mpi_ns / ranks),
                     duration(job.profiled_ns / ranks)));
  const auto lead = percent(ratio(sites.front()->figures.time_ns, job.mpi_ns)) + " of it is ";
  answer(page, "", lead + name_site(*sites.front(), page_width - label_width - lead.size()));
}

void write_lateness(Page& page, const Job& job) {
  if (job.selected_ranks().size() < 2) return;
  const auto late = analyse::find_lateness(job);
  answer(page, "Late rank",
         late ? fmt::format("{}: the others spend {} longer in MPI", name_ranks(late->ranks),
                            duration(late->others_mpi_ns - late->mpi_ns))
              : "none stands out");
}

void write_overlap(Page& page, const Job& job) {
  if (job.requests.created == 0) return answer(page, "Overlap", "none: no request was created");
  const auto overlap = analyse::estimate_overlap(job);
  if (overlap.lifetime_ns == 0) return answer(page, "Overlap", "unknown: no completion was timed");
  answer(page, "Overlap",
         fmt::format("at most {} of the requests' lifetime went to work; waits are {} of MPI time",
                     percent(ratio(overlap.work_ns, overlap.lifetime_ns)),
                     percent(ratio(job.wait_ns, job.mpi_ns))));
}

}  // namespace

std::string tally(std::size_t errors, std::size_t warnings) {
  if (errors == 0) return warnings == 0 ? "no findings" : counted(warnings, "warning");
  return counted(errors, "error") + (warnings == 0 ? "" : ", " + counted(warnings, "warning"));
}

void write_answers(Page& page, const Job& job, const Settings& /*settings*/) {
  page.gap();
  page.hanging("mpireq: ", Style::bold, title(job));
  write_trouble(page, job);
  if (!job.selected_ranks().empty()) {
    write_time(page, job);
    write_lateness(page, job);
    write_overlap(page, job);
  }
  page.gap();
}

}  // namespace mpireq::render
