#include "report/analyse/fingerprints.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace mpireq::analyse {
namespace {

// Users keep fingerprints in their files of suppressions, so this text must never change.
std::string without_positions(const CallIdentity& identity) {
  std::string text =
      fmt::format("{}\n{} {}", identity.kind, identity.call.function, identity.call.text);
  for (const auto& frame : identity.callers) {
    text += fmt::format("\n{} {}", frame.function, frame.text);
  }
  return text;
}

std::vector<CallIdentity> identities_in(const FindingSet& set) {
  std::vector<CallIdentity> identities;
  identities.reserve(set.severities.size());
  for (const auto& entry : set.severities) identities.push_back(entry.first);
  return identities;
}

}  // namespace

CallIdentity identify_finding(const std::string& check, const std::string& routine,
                              const symbolize::Stack& stack) {
  return identify_call(check + ' ' + routine, stack);
}

CallIdentity identify_finding(const Job& job, const Finding& finding) {
  const Site& site = job.sites[finding.site];
  return identify_finding(finding.check, site.routine, site.stack);
}

void add_fingerprints(Run& run) {
  std::map<CallIdentity, std::vector<Finding*>> findings;
  for (Job& job : run.jobs) {
    for (Finding& one : job.findings) findings[identify_finding(job, one)].push_back(&one);
  }
  // Lines that read the same are told apart by their order.
  std::map<std::string, std::uint64_t> earlier;
  for (const auto& [identity, same] : findings) {
    const std::string text = without_positions(identity);
    const std::uint64_t hash = XXH64(text.data(), text.size(), earlier[text]++);
    for (Finding* finding : same) finding->fingerprint = fmt::format("{:016x}", hash);
  }
}

FindingSet::FindingSet(const Run& run) {
  for (const Job& job : run.jobs) {
    for (const Finding& one : job.findings) add(identify_finding(job, one), one.severity);
  }
}

void FindingSet::add(CallIdentity identity, format::Severity severity) {
  auto& gravest = severities.try_emplace(std::move(identity), severity).first->second;
  gravest = std::max(gravest, severity);
}

FindingSet find_known(const FindingSet& before, const FindingSet& after) {
  const auto earlier = identities_in(before);
  const auto later = identities_in(after);
  const auto partners =
      pair_calls(earlier, later, {is_unmoved, has_same_text, has_same_text_at_call});
  FindingSet known;
  for (std::size_t index = 0; index < later.size(); ++index) {
    if (const auto partner = partners[index]) {
      known.add(later[index], before.severities.at(earlier[*partner]));
    }
  }
  return known;
}

void apply_baseline(Run& run, const FindingSet& baseline) {
  const auto known = find_known(baseline, FindingSet(run)).severities;
  FindingSet hidden;
  for (Job& job : run.jobs) {
    std::erase_if(job.findings, [&](const Finding& finding) {
      const auto entry = known.find(identify_finding(job, finding));
      if (entry == known.end() || entry->second < finding.severity) return false;
      hidden.add(entry->first, finding.severity);
      return true;
    });
  }
  run.baseline = BaselineUse{.known = hidden.severities.size(),
                             .absent = baseline.severities.size() - known.size()};
}

}  // namespace mpireq::analyse
