#include "report/analyse/run_merger.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/analyse/buffer_findings.hpp"

namespace mpireq::analyse {
namespace {

bool same_process(const format::RankReport& left, const format::RankReport& right) {
  return left.pid == right.pid && left.host == right.host &&
         left.start_unix_ns == right.start_unix_ns;
}

// Nothing if this process has been merged already.
JobMerger* merger_for(std::list<JobMerger>& same_name, const format::RankReport& report) {
  for (JobMerger& merger : same_name) {
    if (merger.job().size != report.size) continue;
    const Rank* known = merger.job().find_rank(report.rank);
    if (known == nullptr) return &merger;
    if (same_process(known->report, report)) return nullptr;
  }
  const auto number = same_name.size() + 1;
  return &same_name.emplace_back(
      number == 1 ? report.job : fmt::format("{}.{}", report.job, number), report.size);
}

std::uint64_t start_of(const Job& job) { return job.ranks.front().report.start_unix_ns; }

}  // namespace

void RunMerger::add(format::RankReport& report) {
  if (report.run != run_.id) return;
  if (jobs_.empty() || report.start_unix_ns < run_.start_unix_ns) {
    run_.start_unix_ns = report.start_unix_ns;
  }
  if (JobMerger* merger = merger_for(jobs_[report.job], report)) {
    add_buffer_findings(report, symbolizer_);
    merger->add(report, symbolizer_.stacks(report), filter_.contains(report.rank));
  }
}

Run RunMerger::finish() && {
  Run run = std::move(run_);
  for (auto& entry : jobs_) {
    for (JobMerger& merger : entry.second) run.jobs.push_back(std::move(merger).finish(filter_));
  }
  std::stable_sort(run.jobs.begin(), run.jobs.end(), [](const Job& left, const Job& right) {
    return start_of(left) < start_of(right);
  });
  return run;
}

}  // namespace mpireq::analyse
