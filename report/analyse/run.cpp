#include "report/analyse/run.hpp"

#include <algorithm>

namespace mpireq::analyse {

const Rank* Job::find_rank(std::int64_t number) const {
  const auto found = std::partition_point(ranks.begin(), ranks.end(),
                                          [&](const Rank& rank) { return rank.number() < number; });
  return found != ranks.end() && found->number() == number ? &*found : nullptr;
}

std::vector<const Rank*> Job::selected_ranks() const {
  std::vector<const Rank*> result;
  for (const Rank& rank : ranks) {
    if (rank.selected) result.push_back(&rank);
  }
  return result;
}

std::vector<const Site*> Job::sites_by_time() const {
  std::vector<const Site*> result;
  for (const Site& site : sites) {
    if (!site.figures.by_rank.empty()) result.push_back(&site);
  }
  std::stable_sort(result.begin(), result.end(), [](const Site* left, const Site* right) {
    return left->figures.time_ns > right->figures.time_ns;
  });
  return result;
}

bool Job::running() const { return std::ranges::any_of(ranks, &Rank::running); }

std::size_t Job::count_findings(format::Severity severity) const {
  return std::ranges::count(findings, severity, &Finding::severity);
}

bool Job::has_finding(format::Check check, format::Severity least) const {
  return std::ranges::any_of(findings, [&](const Finding& each) {
    return each.check == info(check).name && each.severity >= least;
  });
}

void Job::add_finding(Finding finding) {
  const bool wanted = std::any_of(finding.ranks.begin(), finding.ranks.end(), [&](auto number) {
    const Rank* rank = find_rank(number);
    return rank != nullptr && rank->selected;
  });
  if (!wanted) return;
  if (const auto check = format::check_named(finding.check); check && finding.hint.empty()) {
    finding.hint = format::usual_fix(*check, finding.message);
  }
  const auto [entry, is_new] =
      finding_index.try_emplace({finding.check, sites[finding.site].stack}, findings.size());
  if (is_new) {
    findings.push_back(std::move(finding));
  } else {
    merge(findings[entry->second], std::move(finding));
  }
}

void Job::remove_finding(std::size_t index) {
  findings.erase(findings.begin() + static_cast<std::ptrdiff_t>(index));
  std::erase_if(finding_index, [&](const auto& entry) { return entry.second == index; });
  for (auto& entry : finding_index) entry.second -= entry.second > index ? 1 : 0;
}

std::uint64_t Run::count_findings(format::Severity severity) const {
  std::uint64_t count = 0;
  for (const Job& job : jobs) {
    count += std::ranges::count_if(job.findings, [&](const Finding& finding) {
      return finding.severity == severity && !finding.is_repeat;
    });
  }
  return count;
}

}  // namespace mpireq::analyse
