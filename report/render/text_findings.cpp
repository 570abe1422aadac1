// What is told in paragraphs: findings, pending requests, advice and notes.
#include <fmt/core.h>

#include <algorithm>

#include "report/analyse/words.hpp"
#include "report/render/sentences.hpp"
#include "report/render/text_sections.hpp"
#include "report/render/text_stack.hpp"

namespace mpireq::render {
namespace {

using analyse::Finding;

constexpr std::size_t brief_findings = 10;

void write_rest(Page& page, std::size_t count, std::string_view noun, std::string_view tail) {
  page.gap();
  if (count != 0) page.line(fmt::format("and {}{}", analyse::counted(count, noun), tail));
  page.gap();
}

}  // namespace

void write_finding(Page& page, const analyse::Job& job, const Finding& finding,
                   const Settings& settings) {
  const std::size_t callers = settings.brief ? 4 : settings.top;
  const bool is_error = finding.severity == format::Severity::error;
  page.gap();
  page.labelled(0, is_error ? "error: " : "warning: ", is_error ? Style::error : Style::warning,
                fmt::format("{} [{}]", finding.message, finding.check));
  for (const auto& line : lines_of(finding)) page.paragraph(2, line);
  const auto is_its_deadlock = [&](const Finding& other) {
    return other.check == "deadlock" && shows(other, finding.site);
  };
  if (finding.check == "stall" && std::ranges::any_of(job.findings, is_its_deadlock)) {
    page.line("  at " + name_site(job.sites[finding.site], page_width - 5));
  } else {
    write_stack(page, lead_of(finding), job.sites[finding.site], callers);
  }
  for (const auto& related : finding.related) {
    write_stack(page, lead_of(related), job.sites[related.site], callers);
  }
  if (!finding.hint.empty()) page.labelled(2, "hint: ", Style::bold, finding.hint);
}

bool shows(const Finding& finding, analyse::SiteId site) {
  return finding.site == site ||
         std::ranges::count(finding.related, site, &analyse::Related::site) != 0;
}

void write_findings(Page& page, const analyse::Job& job, const Settings& settings) {
  const std::size_t shown =
      std::min(job.findings.size(), settings.brief ? brief_findings : SIZE_MAX);
  // A crash is why the job stopped, and often the cause of the rest.
  std::vector<const Finding*> findings;
  for (const Finding& finding : job.findings) findings.push_back(&finding);
  std::stable_partition(findings.begin(), findings.end(),
                        [](const auto* one) { return one->check == "crash"; });
  for (std::size_t index = 0; index < shown; ++index) {
    write_finding(page, job, *findings[index], settings);
  }
  write_rest(page, job.findings.size() - shown, "more finding", "");
}

void write_pending(Page& page, const analyse::Job& job, const Settings& settings) {
  const std::size_t shown = std::min(job.pending.size(), settings.top);
  for (std::size_t index = 0; index < shown; ++index) {
    const analyse::Pending& pending = job.pending[index];
    page.gap();
    page.labelled(0, pending.active ? "pending: " : "inactive: ", Style::bold,
                  describe(job, pending));
    write_stack(page, "created by ", job.sites[pending.site], 1);
  }
  write_rest(page, job.pending.size() - shown, "more site", " with live requests (--top N)");
}

void write_advice(Page& page, const analyse::Job& job, const Settings& settings) {
  const std::size_t shown = std::min(job.advice.size(), settings.top);
  for (std::size_t index = 0; index < shown; ++index) {
    const analyse::Advice& advice = job.advice[index];
    page.gap();
    page.labelled(0, "advice: ", Style::bold, fmt::format("{} [{}]", advice.message, advice.rule));
    if (advice.site) write_stack(page, "at ", job.sites[*advice.site], 1);
    page.labelled(2, "hint: ", Style::bold, advice.hint);
  }
  write_rest(page, job.advice.size() - shown, "more piece", " of advice (--top N)");
}

void write_notes(Page& page, const analyse::Job& job, const Settings& settings) {
  const std::size_t shown = std::min(job.notes.size(), 2 * settings.top);
  page.gap();
  for (std::size_t index = 0; index < shown; ++index) {
    page.labelled(0, "note: ", Style::bold, describe(job, job.notes[index]));
  }
  write_rest(page, job.notes.size() - shown, "more note", " (--top N)");
}

}  // namespace mpireq::render
