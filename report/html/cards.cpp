// What is told in paragraphs: findings, near misses, pending requests and advice.
#include <algorithm>

#include "report/html/sheet.hpp"
#include "report/render/sentences.hpp"

namespace mpireq::html {
namespace {

constexpr std::size_t most_findings = 500;
constexpr std::size_t most_others = 100;

struct Mention {
  std::string lead;
  std::size_t call = 0;

  static void fields(auto& self, auto& field) {
    field("lead", self.lead);
    field("call", self.call);
  }
};

struct Card {
  std::string_view label;
  std::string tag;
  std::string message;
  std::vector<std::string> lines;
  std::vector<Mention> calls;
  std::string hint;

  static void fields(auto& self, auto& field) {
    field("label", self.label);
    field("tag", self.tag);
    field("message", self.message);
    field("lines", self.lines);
    field("calls", self.calls);
    field("hint", self.hint);
  }
};

Card card_of(Sheet& sheet, const analyse::Finding& finding) {
  Card card{.label = format::name(finding.severity),
            .tag = finding.check,
            .message = finding.message,
            .lines = render::lines_of(finding),
            .calls = {{render::lead_of(finding), sheet.call(finding.site)}},
            .hint = finding.hint};
  for (const auto& related : finding.related) {
    card.calls.push_back({render::lead_of(related), sheet.call(related.site)});
  }
  return card;
}

Card card_of(Sheet& sheet, const analyse::NearMiss& miss) {
  Card card{.label = "near miss", .tag = miss.kind, .lines = miss.examples};
  if (!card.lines.empty()) {
    card.message = card.lines.front();
    card.lines.erase(card.lines.begin());
  }
  const auto mention = [&](const analyse::RankList& ranks, analyse::SiteId site) {
    card.calls.push_back({fmt::format("on {}, ", analyse::name_ranks(ranks)), sheet.call(site)});
  };
  mention(miss.ranks, miss.site);
  if (miss.other_site) mention(miss.other_ranks, *miss.other_site);
  return card;
}

Card card_of(Sheet& sheet, const analyse::Pending& pending) {
  return {.label = pending.active ? "pending" : "inactive",
          .message = render::describe(sheet.job, pending),
          .calls = {{"created by ", sheet.call(pending.site)}}};
}

Card card_of(Sheet& sheet, const analyse::Advice& advice) {
  Card card{.label = "advice", .tag = advice.rule, .message = advice.message, .hint = advice.hint};
  if (advice.site) card.calls.push_back({"at ", sheet.call(*advice.site)});
  return card;
}

}  // namespace

void write_cards(Sheet& sheet) {
  const auto write = [&](std::string_view key, const auto& items) {
    sheet.out.key(key).array(items,
                             [&](const auto& item) { sheet.out.value(card_of(sheet, item)); });
  };
  const analyse::Job& job = sheet.job;
  write("findings", sheet.first(job.findings, most_findings, "findings"));
  write("near_misses", sheet.first(job.standing.near_misses, most_others, "near misses"));
  write("pending", sheet.first(job.pending, most_others, "sites with live requests"));
  write("advice", sheet.first(job.advice, most_others, "pieces of advice"));
}

}  // namespace mpireq::html
