#include "report/render/facts.hpp"

#include <fmt/format.h>

#include "report/analyse/words.hpp"

namespace mpireq::render {
namespace {

using analyse::byte_size;
using analyse::counted;
using analyse::duration;
using analyse::ratio;
using analyse::with_commas;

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

void add_requests(std::vector<Fact>& facts, const analyse::Site& site) {
  const auto& requests = *site.requests;
  std::string text = fmt::format("{} {}, at most {} live on a rank", with_commas(requests.created),
                                 site.kind, with_commas(requests.peak_live));
  if (requests.started != 0) {
    text += fmt::format(", {:.1f} starts each", ratio(requests.started, requests.created));
  }
  if (requests.polls != 0) {
    text += fmt::format(", {:.1f} polls each", ratio(requests.polls, requests.completed));
  }
  facts.push_back({"requests", text});
  if (requests.samples == 0) return;
  facts.push_back(
      {"lifetime", fmt::format("{} each ({})", duration(requests.lifetime_ns / requests.samples),
                               counted(requests.samples, "sample"))});
}

}  // namespace

std::vector<Fact> facts_of(const analyse::Figures& figures) {
  std::vector<Fact> facts{{"calls", calls(figures)}, {"ranks", ranks(figures)}};
  if (!figures.sizes.empty()) facts.push_back({"sizes", sizes(figures)});
  return facts;
}

std::vector<Fact> facts_of(const analyse::Site& site) {
  std::vector<Fact> facts = facts_of(site.figures);
  if (const auto text = site.arguments ? latest(*site.arguments) : ""; !text.empty()) {
    facts.push_back({"last call", text});
  }
  if (site.requests) add_requests(facts, site);
  return facts;
}

}  // namespace mpireq::render
