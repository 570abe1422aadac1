#include "report/analyse/collectives/line_up.hpp"

#include <algorithm>
#include <set>

namespace mpireq::analyse::collectives {
namespace {

// Where each rank's runs start at other numbers, comparing at every start would be quadratic.
constexpr std::size_t comparisons_for_each_run = 32;

struct MemberRun {
  std::uint64_t first, count;
  MemberCall call;
};

std::vector<MemberRun> runs_in_order(const Job& job, std::span<const MemberLog> logs) {
  std::vector<MemberRun> runs;
  for (const auto& [rank, log] : logs) {
    for (const auto* part : {&log->earlier, &log->latest}) {
      for (const format::CollectiveRun& run : *part) {
        runs.push_back({run.first, run.count, {job, *rank, log->position, run.arguments}});
      }
    }
  }
  std::ranges::stable_sort(runs, {}, &MemberRun::first);
  return runs;
}

bool is_error(const Mismatch& mismatch) {
  return mismatch.what.severity == format::Severity::error;
}

std::vector<Mismatch> compare_runs(const Job& job, std::span<const MemberLog> logs) {
  const std::vector<MemberRun> runs = runs_in_order(job, logs);
  std::vector<Mismatch> found;
  std::vector<const MemberRun*> open;
  std::size_t comparisons = 0;
  for (auto next = runs.begin();
       next != runs.end() && comparisons < comparisons_for_each_run * runs.size();) {
    const std::uint64_t sequence = next->first;
    std::erase_if(open, [&](const MemberRun* run) { return sequence - run->first >= run->count; });
    for (; next != runs.end() && next->first == sequence; ++next) open.push_back(&*next);
    std::ranges::stable_sort(open, {}, [](const auto* run) { return run->call.rank->number(); });
    std::vector<MemberCall> calls;
    std::uint64_t count = next == runs.end() ? UINT64_MAX : next->first - sequence;
    for (const MemberRun* run : open) {
      calls.push_back(run->call);
      count = std::min(count, run->first + run->count - sequence);
    }
    comparisons += calls.size();
    auto what = compare(calls, logs[0].log->members);
    if (!what) continue;
    const auto same_line = [&](const Mismatch& known) {
      return known.what.parties[0].site == what->parties[0].site &&
             known.what.severity == what->severity;
    };
    if (const auto known = std::ranges::find_if(found, same_line); known != found.end()) {
      known->count += count;
      continue;
    }
    if (is_error(found.emplace_back(Mismatch{std::move(*what), sequence, count}))) break;
  }
  return found;
}

std::optional<Mismatch> compare_until(const Job& job, std::span<const MemberLog> logs,
                                      std::uint64_t sequence) {
  std::vector<MemberSums> sums;
  for (const MemberLog& log : logs) {
    if (const auto own = log.sums_until(sequence)) sums.push_back(*own);
  }
  return sums.empty() ? std::nullopt : compare_sums(job, sums, logs[0].log->members, sequence);
}

}  // namespace

std::uint64_t MemberLog::last() const {
  return log->latest.empty() ? 0 : log->latest.back().first + log->latest.back().count - 1;
}

std::optional<MemberSums> MemberLog::sums_until(std::uint64_t sequence) const {
  if (log->latest.empty() || sequence + 1 < log->latest.front().first || sequence > last()) {
    return std::nullopt;
  }
  MemberSums result{rank, log->position, log->before, log};
  for (const format::CollectiveRun& run : log->latest) {
    if (run.first > sequence) break;
    state::add_calls(result.sums, rank->report.collectives.arguments[run.arguments], run.first,
                     std::min(run.count, sequence + 1 - run.first));
  }
  return result;
}

std::vector<Mismatch> find_mismatches(const Job& job, std::span<const MemberLog> logs) {
  std::vector<Mismatch> found = compare_runs(job, logs);
  if (!found.empty() && is_error(found.back())) {
    const auto earlier = compare_until(job, logs, found.back().sequence - 1);
    if (earlier && is_error(*earlier)) {
      found.back().remark = "earlier calls differ too, so the ranks may have been out of step";
    }
    return found;
  }
  // Ranks that died at different calls are compared where the first, the middle and the last did.
  std::vector<std::uint64_t> ends;
  for (const MemberLog& log : logs) ends.push_back(log.last());
  std::ranges::sort(ends);
  for (const std::uint64_t end : std::set{ends.front(), ends[ends.size() / 2], ends.back()}) {
    auto past = compare_until(job, logs, end);
    if (!past || (!is_error(*past) && !found.empty())) continue;
    found.push_back(std::move(*past));
    break;
  }
  return found;
}

}  // namespace mpireq::analyse::collectives
