// What is told in paragraphs: findings, near misses, pending requests and advice.
#include <algorithm>

#include "report/html/job_data.hpp"
#include "report/render/sentences.hpp"

namespace mpireq::html {
namespace {

constexpr std::size_t most_findings = 500;
constexpr std::size_t most_others = 100;

struct Mention {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, lead);
  MPIREQ_FIELD(std::size_t, call) = 0;
};

struct Card {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string_view, label);
  MPIREQ_FIELD(std::string, tag);
  MPIREQ_FIELD(std::string, message);
  MPIREQ_FIELD(std::vector<std::string>, lines);
  MPIREQ_FIELD(std::vector<Mention>, calls);
  MPIREQ_FIELD(std::string, hint);
};

Card card_of(JobData& data, const analyse::Finding& finding) {
  Card card{.label = format::name(finding.severity),
            .tag = finding.check,
            .message = finding.message,
            .lines = render::lines_of(finding),
            .calls = {{render::lead_of(finding), data.call(finding.site)}},
            .hint = finding.hint};
  for (const auto& related : finding.related) {
    card.calls.push_back({render::lead_of(related), data.call(related.site)});
  }
  return card;
}

Card card_of(JobData& data, const analyse::NearMiss& miss) {
  Card card{.label = "near miss", .tag = miss.kind, .lines = miss.examples};
  if (!card.lines.empty()) {
    card.message = card.lines.front();
    card.lines.erase(card.lines.begin());
  }
  const auto mention = [&](const analyse::RankList& ranks, analyse::SiteId site) {
    card.calls.push_back({fmt::format("on {}, ", analyse::name_ranks(ranks)), data.call(site)});
  };
  mention(miss.ranks, miss.site);
  if (miss.other_site) mention(miss.other_ranks, *miss.other_site);
  return card;
}

Card card_of(JobData& data, const analyse::Pending& pending) {
  return {.label = pending.active ? "pending" : "inactive",
          .message = render::describe(data.job, pending),
          .calls = {{"created by ", data.call(pending.site)}}};
}

Card card_of(JobData& data, const analyse::Advice& advice) {
  Card card{.label = "advice", .tag = advice.rule, .message = advice.message, .hint = advice.hint};
  if (advice.site) card.calls.push_back({"at ", data.call(*advice.site)});
  return card;
}

}  // namespace

void write_cards(JobData& data) {
  const auto write = [&](std::string_view key, const auto& items) {
    data.out.key(key).array(items, [&](const auto& item) { data.out.value(card_of(data, item)); });
  };
  const analyse::Job& job = data.job;
  write("findings", data.first(job.findings, most_findings, "findings"));
  write("near_misses", data.first(job.hang.near_misses, most_others, "near misses"));
  write("pending", data.first(job.pending, most_others, "sites with live requests"));
  write("advice", data.first(job.advice, most_others, "pieces of advice"));
}

}  // namespace mpireq::html
