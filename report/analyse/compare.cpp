#include "report/analyse/compare.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "report/analyse/fingerprints.hpp"

namespace mpireq::analyse {
namespace {

std::vector<ChangedFinding> findings_only_in(const Run& run, const Run& other) {
  const FindingSet known = find_known(FindingSet(other), FindingSet(run));
  std::vector<ChangedFinding> changed;
  std::set<std::string> listed;
  for (const Job& job : run.jobs) {
    for (const Finding& one : job.findings) {
      if (known.severities.contains(identify_finding(job, one))) continue;
      if (!listed.insert(one.fingerprint).second) continue;
      const Site& site = job.sites[one.site];
      changed.push_back(
          {one.check, one.severity, one.message, one.fingerprint, site.routine, site.stack});
    }
  }
  return changed;
}

struct TimedLine {
  const Site* costliest = nullptr;
  double costliest_seconds = 0;
  bool is_work = false;
  double seconds = 0;
};

struct TimedLines {
  std::vector<CallIdentity> identities;
  std::vector<TimedLine> lines;
};

TimedLines time_lines(const Run& run) {
  std::map<CallIdentity, TimedLine> folded;
  const auto add = [&](const Site& site, bool is_work, double seconds) {
    CallIdentity identity = identify_call(site.routine + (is_work ? " work" : ""), site.stack);
    identity.callers.clear();
    TimedLine& line = folded[std::move(identity)];
    if (line.costliest == nullptr || seconds > line.costliest_seconds) {
      line = {&site, seconds, is_work, line.seconds};
    }
    line.seconds += seconds;
  };
  for (const Job& job : run.jobs) {
    for (const Site* site : job.sites_by_time()) {
      add(*site, false, static_cast<double>(site->figures.time_ns) / 1e9);
    }
    for (const Stretch& work : job.slowness.stretches) add(job.sites[work.to], true, work.seconds);
  }
  // Lines whose text was edited pair up in the order of the file.
  std::vector<std::pair<CallIdentity, TimedLine>> in_order(folded.begin(), folded.end());
  std::ranges::stable_sort(in_order, {}, [](const auto& one) { return one.first.call.position; });
  TimedLines result;
  for (auto& [identity, line] : in_order) {
    result.identities.push_back(std::move(identity));
    result.lines.push_back(line);
  }
  return result;
}

std::vector<ChangedLine> compare_lines(const TimedLines& before, const TimedLines& after) {
  const auto partners =
      pair_calls(before.identities, after.identities, {has_same_text, is_in_same_function});
  std::vector<ChangedLine> lines;
  const auto add = [&](const TimedLine& line, double earlier, double later) {
    if (earlier + later == 0) return;
    lines.push_back({line.costliest->routine, line.is_work, earlier, later, line.costliest->stack});
  };
  std::vector<bool> is_paired(before.lines.size());
  for (std::size_t index = 0; index < after.lines.size(); ++index) {
    const auto partner = partners[index];
    if (partner) is_paired[*partner] = true;
    const TimedLine& line = after.lines[index];
    add(line, partner ? before.lines[*partner].seconds : 0, line.seconds);
  }
  for (std::size_t index = 0; index < before.lines.size(); ++index) {
    if (!is_paired[index]) add(before.lines[index], before.lines[index].seconds, 0);
  }
  std::ranges::stable_sort(lines, std::greater(), [](const ChangedLine& line) {
    return std::abs(line.seconds_after - line.seconds_before);
  });
  return lines;
}

}  // namespace

Comparison compare(const Run& before, const Run& after) {
  return {.earlier_run = before.id.empty() ? before.folder : before.id,
          .new_findings = findings_only_in(after, before),
          .gone_findings = findings_only_in(before, after),
          .lines = compare_lines(time_lines(before), time_lines(after))};
}

}  // namespace mpireq::analyse
