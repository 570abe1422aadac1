// The text: for each job the answers first, then what lies behind them.
#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "report/analyse/words.hpp"
#include "report/render/sentences.hpp"
#include "report/render/text_sections.hpp"

namespace mpireq::render {
namespace {

using analyse::counted;

// clang-format off
const std::initializer_list<Section*> full_sections{
    write_answers,
    write_hang,
    write_findings,
    write_pending,
    write_waits,
    write_advice,
    write_regions,
    write_stretches,
    write_sites,
    write_routines,
    write_requests,
    write_ranks,
    write_traffic,
    write_details,
    write_notes,
};

// These end a job's log, which is read from the bottom.
const std::initializer_list<Section*> brief_sections{
    write_findings,
    write_notes,
    write_hang,
    write_answers,
};
// clang-format on

void write_run_notes(Page& page, const analyse::Run& run, const Settings& settings) {
  page.gap();
  for (const auto& used : run.suppressions) {
    if (used.findings == 0) continue;
    page.labelled(0, "suppressed: ", Style::bold, describe(used));
  }
  for (const auto& unused : run.suppressions) {
    // One test of many is not expected to use them all.
    if (unused.matched || (settings.brief && !run.is_suite)) continue;
    page.labelled(0, "unused suppression: ", Style::bold, line_of(unused) + " matched nothing");
  }
  if (run.baseline) page.labelled(0, "baseline: ", Style::bold, describe(*run.baseline));
  if (!run.other_runs.empty() && !settings.brief) {
    page.labelled(0, "note: ", Style::bold, name_other_runs(run, settings.top));
  }
}

void write_summary(Page& page, const analyse::Run& run) {
  const auto errors = run.count_findings(format::Severity::error);
  const auto warnings = run.count_findings(format::Severity::warning);
  std::string failure = run.exit_status != 0 ? "the job failed" : "";
  std::size_t unfinished = 0;
  std::size_t missing = 0;
  for (const analyse::Job& job : run.jobs) {
    for (const auto* rank : job.selected_ranks()) unfinished += rank->finalized() ? 0 : 1;
    missing += job.missing.size();
    if (failure.empty() || job.ended) failure = failure_of(job);
  }
  std::string text =
      errors + warnings == 0 && !failure.empty() ? failure : finding_counts(errors, warnings);
  if (run.exit_status != 0) text += fmt::format(", exit status {}", run.exit_status);
  if (unfinished != 0) text += fmt::format(", {} not finalized", counted(unfinished, "rank"));
  if (missing != 0) text += fmt::format(", {} missing", counted(missing, "rank"));
  if (!run.unreadable.empty()) text += ", " + counted(run.unreadable.size(), "unreadable file");
  page.hanging("SUMMARY: ", Style::bold, text);
}

}  // namespace

void write_text(const analyse::Run& run, const Settings& settings, std::FILE* file) {
  Page page(file, settings.colour);
  if (run.comparison) write_comparison(page, *run.comparison, settings);
  if (run.is_suite) write_suite(page, run, settings);
  std::size_t number = 0;
  for (const analyse::Job& job : run.jobs) {
    if (run.is_suite) break;
    if (run.jobs.size() > 1) {
      page.gap();
      page.line(fmt::format("=== job {} of {}: {} ===", ++number, run.jobs.size(), job.id),
                Style::bold);
    }
    for (Section* write : settings.brief ? brief_sections : full_sections) {
      write(page, job, settings);
    }
  }
  write_run_notes(page, run, settings);
  write_summary(page, run);
  if (settings.brief) {
    page.line("For the whole report (add -o run.html for a page with charts):");
    page.command(settings.command);
  }
}

}  // namespace mpireq::render
