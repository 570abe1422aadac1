// The text for --compare.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "report/analyse/words.hpp"
#include "report/render/text_sections.hpp"
#include "report/render/text_stack.hpp"

namespace mpireq::render {
namespace {

std::string unsigned_duration(double seconds) {
  return analyse::duration(std::llround(std::abs(seconds) * 1e9));
}

std::string name_changed(const auto& changed, std::size_t width) {
  return name_site({.routine = changed.routine, .stack = changed.stack}, width);
}

void write_changed_findings(Page& page, std::string_view label, Style style,
                            const std::vector<analyse::ChangedFinding>& findings) {
  std::map<std::pair<std::string, std::string>, std::size_t> stacks;
  for (const auto& one : findings) ++stacks[{one.check, name_changed(one, SIZE_MAX)}];
  for (const auto& finding : findings) {
    const auto count = std::exchange(stacks[{finding.check, name_changed(finding, SIZE_MAX)}], 0);
    if (count == 0) continue;
    page.labelled(2, fmt::format("{} {}: ", label, format::name(finding.severity)), style,
                  fmt::format("{} [{}]", finding.message, finding.check));
    page.line("    at " + name_changed(finding, page_width - 7));
    if (count > 1) page.line("    and through " + analyse::counted(count - 1, "other stack"));
  }
}

void write_changed_lines(Page& page, std::span<const analyse::ChangedLine> lines, std::size_t top) {
  if (lines.empty()) return;
  const auto figures = [](const std::string& change, const std::string& before,
                          const std::string& after) {
    return fmt::format("  {:>15} {:>9} {:>9}  ", change, before, after);
  };
  page.gap();
  page.line(figures("change", "before", "after") + "time in, summed over ranks", Style::faint);
  for (const auto& line : lines.first(std::min(lines.size(), top))) {
    const double change = line.seconds_after - line.seconds_before;
    const std::string words = unsigned_duration(change) + (change > 0 ? " slower" : " faster");
    const std::string lead =
        figures(change == 0 ? "none" : words, unsigned_duration(line.seconds_before),
                unsigned_duration(line.seconds_after)) +
        (line.is_work ? "work before " : "");
    page.line(lead + name_changed(line, page_width - lead.size()));
  }
  if (lines.size() > top) {
    page.line(fmt::format("  and {} (--top N)", analyse::counted(lines.size() - top, "more line")),
              Style::faint);
  }
}

}  // namespace

void write_comparison(Page& page, const analyse::Comparison& comparison, const Settings& settings) {
  page.labelled(0, "Compared with ", Style::bold,
                fmt::format("{}: {}, {} gone", comparison.earlier_run,
                            analyse::counted(comparison.new_findings.size(), "new finding"),
                            comparison.gone_findings.size()));
  write_changed_findings(page, "new", Style::error, comparison.new_findings);
  write_changed_findings(page, "gone", Style::good, comparison.gone_findings);
  write_changed_lines(page, comparison.lines, settings.top);
  page.gap();
}

}  // namespace mpireq::render
