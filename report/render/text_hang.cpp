// Where the ranks of an unfinished job stood, and who waited for whom.
#include <fmt/format.h>

#include <algorithm>

#include "report/analyse/hang/hang_analysis.hpp"
#include "report/analyse/words.hpp"
#include "report/render/text_sections.hpp"
#include "report/render/text_stack.hpp"

namespace mpireq::render {
namespace {

using analyse::name_ranks;
using analyse::Place;
using analyse::Role;

constexpr std::size_t detail_indent = 4;
constexpr std::size_t most_requests = 3;
constexpr std::size_t least_callers = 3;  // outside MPI, where nothing else tells what a rank does

std::string name_at(const analyse::Job& job, analyse::SiteId site) {
  return name_site(job.sites[site], page_width - 24);
}

std::string describe_place(const analyse::Job& job, const Place& place) {
  if (place.state == "missing") return "left no file";
  if (place.state == "finalized") return "finalized";
  if (place.state == "outside" && place.current) {
    return fmt::format("outside MPI, {} in {}", name_motion(place), name_at(job, *place.current));
  }
  if (!place.site) return "outside MPI";
  const std::string site = name_at(job, *place.site);
  if (place.state == "outside") return "outside MPI, after " + site;
  const std::string time = place.idle_ns == 0 ? "" : ", for " + analyse::duration(place.idle_ns);
  return (place.state == "polling" ? "polling with " : "") + site + time;
}

Style style_of(Role role) {
  if (role <= Role::deadlocked) return Style::error;
  return role <= Role::holds_up ? Style::warning : Style::bold;
}

bool is_in_a_finding(const analyse::Job& job, analyse::SiteId site) {
  return std::ranges::any_of(job.findings,
                             [&](const auto& finding) { return shows(finding, site); });
}

void write_place(Page& page, const analyse::Job& job, const Place& place, std::size_t callers) {
  page.labelled(2, name_ranks(place.ranks) + ": ", style_of(place.role),
                describe_place(job, place));
  if (place.state == "outside" && place.current) {
    if (!is_in_a_finding(job, *place.current)) {
      write_source_and_callers(page, job.sites[*place.current], std::max(callers, least_callers));
    }
    if (place.site) page.paragraph(detail_indent, "after " + name_at(job, *place.site));
  } else if (place.site && !is_in_a_finding(job, *place.site)) {
    write_source_and_callers(page, job.sites[*place.site], callers);
  }
  if (place.in_own_code) {
    const char* when = place.state == "polling" ? "between polls," : "called back, and";
    write_stack(page, fmt::format("  {} {} in ", when, name_motion(place)),
                job.sites[*place.current], 0);
  }
  std::vector<std::string> parts;
  if (!place.waits_for.empty()) parts.push_back("waiting for " + name_awaited(place));
  analyse::Arguments own = place.arguments;
  if (own.direction != "collective" && own.peer && place.waits_for == std::vector{*own.peer}) {
    own.peer = own.peer_offset = std::nullopt;
  }
  if (auto words = describe(own, 1); !words.empty()) parts.push_back(std::move(words));
  if (!parts.empty()) page.paragraph(detail_indent, fmt::format("{}", fmt::join(parts, ", ")));
  for (const auto& requests :
       std::span(place.requests).first(std::min(place.requests.size(), most_requests))) {
    const std::string arguments = describe(requests.arguments, requests.count);
    page.paragraph(detail_indent,
                   fmt::format("{} of {}", analyse::counted(requests.count, "request"),
                               name_at(job, requests.site)));
    if (!arguments.empty()) page.paragraph(detail_indent + 2, arguments);
  }
  if (place.pid != 0 && place.state != "finalized")
    page.paragraph(detail_indent, name_process(place));
}

void write_near_miss(Page& page, const analyse::Job& job, const analyse::NearMiss& miss) {
  page.gap();
  for (const std::string& example : miss.examples) {
    page.labelled(0, "near miss: ", Style::warning, example);
  }
  write_stack(page, fmt::format("on {}, ", name_ranks(miss.ranks)), job.sites[miss.site], 0);
  if (miss.other_site) {
    write_stack(page, fmt::format("on {}, ", name_ranks(miss.other_ranks)),
                job.sites[*miss.other_site], 0);
  }
}

bool is_in_a_finding(const analyse::Job& job, const analyse::NearMiss& miss) {
  return std::ranges::any_of(job.findings, [&](const analyse::Finding& finding) {
    return finding.message == miss.examples.front() ||
           std::ranges::count(finding.details, miss.examples.front()) != 0;
  });
}

}  // namespace

void write_hang(Page& page, const analyse::Job& job, const Settings& settings) {
  const analyse::HangAnalysis& hang = job.hang;
  if (hang.places.empty()) return;
  page.gap();
  page.labelled(0,
                fmt::format("Where the ranks {}{}", job.running() ? "are" : "were",
                            hang.summary.empty() ? "" : ": "),
                Style::bold, hang.summary);
  const std::size_t shown = std::min(hang.places.size(), settings.top);
  for (const Place& place : std::span(hang.places).first(shown)) {
    write_place(page, job, place, settings.brief ? 1 : settings.top);
  }
  if (const std::size_t rest = hang.places.size() - shown; rest != 0) {
    page.line(fmt::format("  and {} (--top N)", analyse::counted(rest, "more place")));
  }
  if (!hang.unproven.empty()) page.labelled(2, "not proven: ", Style::bold, hang.unproven);
  std::size_t room = settings.top;
  for (const analyse::NearMiss& miss : hang.near_misses) {
    if (is_in_a_finding(job, miss)) continue;
    if (room-- == 0) return page.line("and more near misses (--top N)");
    write_near_miss(page, job, miss);
  }
  page.gap();
}

}  // namespace mpireq::render
