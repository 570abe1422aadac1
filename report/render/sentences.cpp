#include "report/render/sentences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/analyse/words.hpp"

namespace mpireq::render {
namespace {

using analyse::counted;
using analyse::Finding;
using analyse::name_ranks;

constexpr std::size_t most_variants = 3;
constexpr std::size_t most_tests = 10;

std::string name_tests(std::span<const std::string> tests) {
  if (tests.size() == 1) return "in the test " + tests.front();
  const auto shown = tests.first(std::min(tests.size(), most_tests));
  return fmt::format("in {}: {}{}", counted(tests.size(), "test"), fmt::join(shown, ", "),
                     shown.size() < tests.size() ? ", ..." : "");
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

}  // namespace

std::vector<std::string> lines_of(const Finding& finding) {
  std::vector lines{circumstances(finding)};
  for (const auto& variant :
       std::span(finding.variants).first(std::min(finding.variants.size(), most_variants))) {
    lines.push_back(fmt::format("on {}: {}", name_ranks(variant.ranks), variant.message));
  }
  lines.insert(lines.end(), finding.details.begin(), finding.details.end());
  if (!finding.tests.empty()) lines.push_back(name_tests(finding.tests));
  if (!finding.other_stacks.empty()) {
    lines.push_back("also reached through " + counted(finding.other_stacks.size(), "other stack"));
  }
  return lines;
}

std::string lead_of(const Finding& finding) {
  if (finding.check == "crash" || finding.check == "buffer-access") return "in ";
  return counts_requests(finding) ? "created by " : "at ";
}

std::string lead_of(const analyse::Related& related) {
  std::string lead = related.role + " by ";
  if (related.role == "other") lead = "the other is ";
  if (related.role == "candidate") lead = "or by ";
  if (related.role == "blocked") lead = "blocked in ";
  if (related.role == "alternative") lead = "the other message was sent by ";
  if (related.role == "later") lead = "the later receive is ";
  if (related.role == "accessed") lead = "the other access is in ";
  return related.ranks.empty() ? lead : fmt::format("on {}, {}", name_ranks(related.ranks), lead);
}

std::string describe(const analyse::Job& job, const analyse::Pending& pending) {
  const auto& direction = pending.arguments.direction;
  const auto noun = format::request_noun(job.sites[pending.site].kind, direction == "send",
                                         direction == "receive");
  const std::string arguments = describe(pending.arguments, pending.count);
  return fmt::format("{} on {}{}{}", counted(pending.count, noun + " request"),
                     name_ranks(pending.ranks), arguments.empty() ? "" : ", ", arguments);
}

std::string describe(const analyse::Job& job, const analyse::Note& note) {
  const bool on_all = note.ranks.empty() || std::ssize(note.ranks) == job.size;
  return on_all ? note.text : fmt::format("{} ({})", note.text, name_ranks(note.ranks));
}

std::string line_of(const analyse::Suppression& suppression) {
  return fmt::format("{}{}{}:{}", suppression.check, suppression.scope.empty() ? "" : "/",
                     suppression.scope, suppression.pattern);
}

std::string describe(const analyse::Suppression& suppression) {
  return fmt::format("{} (count {}) by {}", counted(suppression.findings, "finding"),
                     analyse::with_commas(suppression.count), line_of(suppression));
}

std::string describe(const analyse::BaselineUse& baseline) {
  return fmt::format("{} not shown; {} of its findings did not occur",
                     counted(baseline.known, "known finding"), baseline.absent);
}

std::string name_other_runs(const analyse::Run& run, std::size_t most) {
  const auto shown = std::span(run.other_runs).first(std::min(run.other_runs.size(), most));
  return fmt::format("this is run {}; the folder has {}, for --run: {}", run.id,
                     counted(run.other_runs.size(), "other run"), fmt::join(shown, ", "));
}

}  // namespace mpireq::render
