#include "report/watch/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "report/analyse/words.hpp"
#include "report/render/text_sections.hpp"
#include "report/symbolize/frames.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::watch {
namespace {

using analyse::Job;
using analyse::Rank;
using render::Style;

constexpr std::size_t most_findings = 5;
constexpr std::size_t least_lines_for_cause = 12;

std::string short_number(double number) {
  std::size_t step = 0;
  for (; number >= 999.5 && step < 4; ++step) number /= 1000;
  return fmt::format("{:.{}f}{}", number, step > 0 && number < 9.95 ? 1 : 0,
                     std::string_view(" kMGT").substr(step, step > 0 ? 1 : 0));
}

// "Waitall halo.c:42"
std::string name_call(const analyse::Site& site) {
  std::string text = site.routine.substr(site.routine.starts_with("MPI_") ? 4 : 0);
  if (site.stack.empty()) return text;
  const symbolize::Location& frame = *site.stack[symbolize::user_frame(site.stack)];
  if (frame.line != 0) {
    return fmt::format("{} {}:{}", text, symbolize::base_name(frame.file), frame.line);
  }
  return text + " " +
         (frame.function.empty() ? frame.module : symbolize::short_name(frame.function));
}

// Of its threads, the one that has stood the longest. Returns the time, and the words.
std::pair<std::string, std::string> current_call(const Job& job, const Rank& rank) {
  if (!rank.running()) return {"", rank.report.end};
  const auto& threads = rank.report.threads;
  const auto thread = std::ranges::max_element(threads, {}, [](const format::Thread& each) {
    return std::pair(each.state != "outside", each.idle_ns);
  });
  if (thread == threads.end() || !thread->site) return {"", "outside MPI"};
  std::string text = name_call(job.site_of(rank, *thread->site));
  if (thread->state != "in_call") text.insert(0, thread->state == "polling" ? "polls " : "after ");
  const double idle_s = static_cast<double>(thread->idle_ns) / 1e9;
  return {idle_s > 0 ? fmt::format("{:.{}f}s", idle_s, idle_s < 99.95 ? 1 : 0) : "", text};
}

std::string live_requests(const Job& job, const Rank& rank) {
  std::map<std::string, std::uint64_t> by_kind;
  for (const auto& request : rank.report.live) {
    by_kind[job.site_of(rank, request.site).kind] += request.count;
  }
  std::vector<std::string> parts;
  for (const auto& [kind, count] : by_kind) {
    parts.push_back(short_number(static_cast<double>(count)) + " " + kind);
  }
  if (rank.report.live_omitted != 0) {
    parts.push_back(short_number(static_cast<double>(rank.report.live_omitted)) + " more");
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

// Where not all fit, each place has one shown before any has two, the likely culprit's first.
std::set<const Rank*> choose_ranks(const Job& job, std::size_t most) {
  std::set<const Rank*> chosen;
  const auto choose = [&](const Rank* rank) {
    if (rank && rank->selected && chosen.size() < most) chosen.insert(rank);
  };
  for (const analyse::Place& place : job.hang.places) {
    choose(job.find_rank(place.ranks.front()));
  }
  for (const Rank& rank : job.ranks) choose(&rank);
  return chosen;
}

std::string padded(std::string_view text, std::size_t width) {
  const std::string shown = render::clip(text, width);
  return shown + std::string(width - std::min(width, render::columns(shown)), ' ');
}

void write_ranks(render::Page& page, const Job& job, const WorkByRank& rates, Room room) {
  constexpr std::size_t figures_width = 40;
  const std::size_t free =
      std::clamp<std::size_t>(room.columns, 70, render::page_width) - figures_width;
  const auto row = [&](const std::array<std::string, 8>& cells, Style style) {
    page.line(fmt::format("{:>5} {} {:>6} {} {:>7} {:>5} {:>5} {:>5}", cells[0],
                          padded(cells[1], free * 11 / 20), cells[2],
                          padded(cells[3], free - free * 11 / 20), cells[4], cells[5], cells[6],
                          cells[7]),
              style);
  };
  row({"rank", "call", "for", "live requests", "calls/s", "req/s", "B/s", "found"}, Style::bold);
  const auto chosen = choose_ranks(job, room.lines);
  for (const Rank* rank : chosen) {
    const auto [time, call] = current_call(job, *rank);
    const Work& rate = rates.at(rank->number());
    const auto found = std::ranges::count_if(job.findings, [&](const analyse::Finding& finding) {
      return std::ranges::binary_search(finding.ranks, rank->number());
    });
    row({std::to_string(rank->number()), call, time, live_requests(job, *rank),
         short_number(rate.calls), short_number(rate.requests), short_number(rate.bytes),
         std::to_string(found)},
        found != 0 ? Style::warning : Style::plain);
  }
  if (const std::size_t rest = rates.size() - chosen.size(); rest != 0) {
    page.line(fmt::format("and {} (--rank LIST)", analyse::counted(rest, "more rank")));
  }
}

}  // namespace

void write_frame(render::Page& page, const Job& job, const WorkByRank& rates, Room room) {
  const auto errors = job.count_findings(format::Severity::error);
  page.line(
      fmt::format("{} on {} for {}: {} live, {}{}",
                  symbolize::base_name(job.ranks.front().report.program),
                  analyse::counted(job.size, "rank"), analyse::duration(job.elapsed_ns),
                  analyse::counted(job.requests.live, "request"),
                  render::finding_counts(errors, job.findings.size() - errors),
                  job.missing.empty() ? "" : ", no file from " + analyse::name_ranks(job.missing)),
      Style::bold);
  page.line(job.hang.summary, Style::warning);
  const bool has_cause = !job.hang.cause.empty() && room.lines >= least_lines_for_cause;
  if (has_cause) page.line(job.hang.cause, Style::warning);

  const std::size_t shown = std::min(job.findings.size(), most_findings);
  const std::size_t other_lines = 5 + shown + (has_cause ? 1 : 0);
  room.lines = std::max(room.lines, other_lines + 1) - other_lines;
  write_ranks(page, job, rates, room);
  page.gap();
  for (const analyse::Finding& finding : std::span(job.findings).first(shown)) {
    page.line(fmt::format("[{}] {}, {}: {}", finding.check, analyse::name_ranks(finding.ranks),
                          name_call(job.sites[finding.site]), finding.message),
              finding.severity == format::Severity::error ? Style::error : Style::warning);
  }
}

}  // namespace mpireq::watch
