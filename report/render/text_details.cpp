// For --details: all that is known of the costliest call sites.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/analyse/words.hpp"
#include "report/render/text_sections.hpp"
#include "report/render/text_stack.hpp"

namespace mpireq::render {
namespace {

using analyse::byte_size;
using analyse::counted;
using analyse::duration;
using analyse::percent;
using analyse::ratio;
using analyse::with_commas;

void item(Page& page, std::string_view label, const std::string& text) {
  if (!text.empty()) page.hanging(fmt::format("  {:<11}", label), Style::bold, text);
}

std::string calls(const analyse::Figures& figures) {
  std::string text = with_commas(figures.calls);
  if (figures.timed_calls != 0) {
    text += fmt::format(", from {} to {} each", duration(figures.min_ns), duration(figures.max_ns));
  }
  if (figures.timed_calls < figures.calls) {
    text += fmt::format("; time is scaled up from {}", with_commas(figures.timed_calls));
  }
  if (figures.empty_polls != 0) {
    text += fmt::format("; {} found nothing", with_commas(figures.empty_polls));
  }
  return text;
}

std::string ranks(const analyse::Figures& figures) {
  const auto& [least, most] = std::pair(figures.fastest(), figures.slowest());
  if (figures.by_rank.size() == 1) return fmt::format("only rank {}", most.rank);
  return fmt::format("{}, from {} on rank {} to {} on rank {}", with_commas(figures.by_rank.size()),
                     duration(least.time_ns), least.rank, duration(most.time_ns), most.rank);
}

std::string sizes(const analyse::Figures& figures) {
  if (figures.sizes.empty()) return "";
  std::vector<std::string> parts;
  for (const auto& [least, count] : figures.histogram()) {
    parts.push_back(fmt::format("{} from {}", with_commas(count), byte_size(least)));
  }
  return fmt::format("{} in all: {}", byte_size(figures.bytes), fmt::join(parts, "; "));
}

std::string latest(const analyse::Arguments& arguments) {
  const std::string text = describe(arguments, 1);
  return text + (text.empty() || arguments.datatype.empty() ? "" : ", ") + arguments.datatype;
}

void write_requests_of(Page& page, const analyse::Site& site) {
  const auto& requests = *site.requests;
  std::string text = fmt::format("{} {}, at most {} live on a rank", with_commas(requests.created),
                                 site.kind, with_commas(requests.peak_live));
  if (requests.started != 0) {
    text += fmt::format(", {:.1f} starts each", ratio(requests.started, requests.created));
  }
  item(page, "requests", text);
  item(page, "waited",
       fmt::format("{}, after {:.1f} polls each", duration(requests.wait_ns),
                   ratio(requests.polls, requests.completed)));
  if (requests.samples == 0) return;
  item(page, "lifetime",
       fmt::format("{} each, {} of it before the wait ({})",
                   duration(requests.lifetime_ns / requests.samples),
                   percent(ratio(requests.overlap_ns, requests.lifetime_ns)),
                   counted(requests.samples, "sample")));
}

// A creating call is cheap; its cost is the waiting that follows.
std::uint64_t cost(const analyse::Site* site) {
  return site->figures.time_ns + (site->requests ? site->requests->wait_ns : 0);
}

}  // namespace

void write_details(Page& page, const analyse::Job& job, const Settings& settings) {
  if (!settings.details) return;
  auto sites = job.sites_by_time();
  std::stable_sort(sites.begin(), sites.end(),
                   [](const auto* left, const auto* right) { return cost(left) > cost(right); });
  for (const auto* site : std::span(sites).first(std::min(sites.size(), settings.top))) {
    const auto& figures = site->figures;
    page.gap();
    page.labelled(
        0, "site: ", Style::bold,
        fmt::format("{} in {}, {} of MPI time and {} of the run", duration(figures.time_ns),
                    site->routine, percent(ratio(figures.time_ns, job.mpi_ns)),
                    percent(ratio(figures.time_ns, job.profiled_ns))));
    write_stack(page, "", *site, site->stack.size() + 1);
    item(page, "calls", calls(figures));
    item(page, "ranks", ranks(figures));
    item(page, "sizes", sizes(figures));
    if (site->arguments) item(page, "last call", latest(*site->arguments));
    if (site->requests) write_requests_of(page, *site);
  }
  page.gap();
}

}  // namespace mpireq::render
