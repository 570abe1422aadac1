// The text for --all-runs: the findings of a whole suite, and the tests that did not end well.
#include <fmt/core.h>

#include <set>

#include "report/analyse/suite.hpp"
#include "report/analyse/words.hpp"
#include "report/render/incomplete.hpp"
#include "report/render/text_sections.hpp"

namespace mpireq::render {

void write_suite(Page& page, const analyse::Run& run, const Settings& settings) {
  std::set<std::string> runs;
  std::size_t with_findings = 0;
  for (const analyse::Job& job : run.jobs) {
    runs.insert(job.folder + '/' + job.ranks.front().report.run);
    with_findings += job.findings.empty() ? 0 : 1;
  }
  page.gap();
  page.hanging("mpireq: ", Style::bold,
               fmt::format("{} in {}, {} with findings", analyse::counted(run.jobs.size(), "job"),
                           analyse::counted(runs.size(), "run"), with_findings));
  for (const auto severity : {format::Severity::error, format::Severity::warning}) {
    for (const analyse::Job& job : run.jobs) {
      for (const analyse::Finding& finding : job.findings) {
        if (finding.severity != severity || finding.is_repeat) continue;
        write_finding(page, job, finding, settings);
      }
    }
  }
  page.gap();
  for (const analyse::Job& job : run.jobs) {
    if (const auto failure = failure_of(job); !failure.empty()) {
      page.labelled(0, "note: ", Style::bold,
                    fmt::format("{}: {} (run {} in {})", analyse::test_name(job), failure,
                                job.ranks.front().report.run, job.folder));
    }
  }
  for (const auto& part : unseen_parts(run)) page.labelled(0, "incomplete: ", Style::bold, part);
}

}  // namespace mpireq::render
