#include <fmt/core.h>

#include <algorithm>

#include "report/analyse/words.hpp"
#include "report/render/text_sections.hpp"
#include "report/render/text_stack.hpp"

namespace mpireq::render {
namespace {

using analyse::Finding;
using analyse::name_ranks;

constexpr std::size_t brief_findings = 10;

std::string lead_of(const analyse::Related& related) {
  std::string lead = related.role + " by ";
  if (related.role == "other") lead = "the other is ";
  if (related.role == "candidate") lead = "or by ";
  return related.ranks.empty() ? lead : fmt::format("on {}, {}", name_ranks(related.ranks), lead);
}

std::string circumstances(const Finding& finding) {
  std::string text = "on " + name_ranks(finding.ranks);
  if (finding.count > finding.ranks.size() && !counts_requests(finding)) {
    text += ", " + analyse::counted(finding.count, "time");
  }
  const std::string arguments =
      finding.arguments ? describe(*finding.arguments, finding.count) : "";
  return arguments.empty() ? text : text + ", " + arguments;
}

void write_finding(Page& page, const analyse::Job& job, const Finding& finding,
                   const Settings& settings) {
  const std::size_t callers = settings.brief ? 4 : settings.top;
  const bool is_error = finding.severity == format::Severity::error;
  page.gap();
  page.labelled(0, is_error ? "error: " : "warning: ", is_error ? Style::error : Style::warning,
                fmt::format("{} [{}]", finding.message, finding.check));
  page.paragraph(2, circumstances(finding));
  for (std::size_t index = 0; index < std::min<std::size_t>(finding.variants.size(), 3); ++index) {
    const auto& variant = finding.variants[index];
    page.paragraph(2, fmt::format("on {}: {}", name_ranks(variant.ranks), variant.message));
  }
  for (const auto& line : finding.details) page.paragraph(2, line);
  write_stack(page, counts_requests(finding) ? "created by " : "at ", job.sites[finding.site],
              callers);
  for (const auto& related : finding.related) {
    write_stack(page, lead_of(related), job.sites[related.site], callers);
  }
  if (!finding.hint.empty()) page.labelled(2, "hint: ", Style::bold, finding.hint);
}

}  // namespace

void write_findings(Page& page, const analyse::Job& job, const Settings& settings) {
  const std::size_t shown =
      std::min(job.findings.size(), settings.brief ? brief_findings : SIZE_MAX);
  for (std::size_t index = 0; index < shown; ++index) {
    write_finding(page, job, job.findings[index], settings);
  }
  page.gap();
  if (shown < job.findings.size()) {
    page.line("and " + analyse::counted(job.findings.size() - shown, "more finding"));
  }
}

}  // namespace mpireq::render
