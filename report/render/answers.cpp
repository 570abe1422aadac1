#include "report/render/answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/analyse/balance.hpp"
#include "report/analyse/words.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::render {
namespace {

using analyse::counted;
using analyse::duration;
using analyse::Job;
using analyse::name_ranks;
using analyse::percent;
using analyse::ratio;

std::string how_it_ended(const format::RankReport& report, const Job& job) {
  if (!report.crash.empty()) return format::crash_phrase(report.crash, report.crash_signal != 0);
  if (report.end == "running") return "still running";
  if (report.end_cause == "MPI_Abort") {
    return report.end_code ? fmt::format("called MPI_Abort with code {}", *report.end_code)
                           : "called MPI_Abort";
  }
  if (report.end_cause == "mpi-error") return "aborted on an MPI error";
  if (report.end_cause == "exit") return "exited without MPI_Finalize";
  if (report.end == "aborted") return "aborted";
  if (job.ended) return "died when the job was ended";
  const analyse::RankList& first = job.hang.failed_first;
  const bool after_crash = !first.empty() && !job.find_rank(first.front())->report.crash.empty();
  return after_crash ? "died afterwards" : "died (crashed or killed)";
}

}  // namespace

std::string title_of(const Job& job) {
  const auto& first = job.ranks.front().report;
  const auto program = symbolize::base_name(first.program);
  return fmt::format("{} on {} for {}", program.empty() ? "a job" : program,
                     counted(job.size, "rank"), duration(job.elapsed_ns));
}

std::string setting_of(const Job& job) {
  const auto& first = job.ranks.front().report;
  std::string text;
  if (!first.mpi.empty()) text += fmt::format(", {}", first.mpi);
  if (first.check_mode) text += ", with --check";
  analyse::RankList shown;
  for (const auto* rank : job.selected_ranks()) shown.push_back(rank->number());
  if (shown.size() < job.ranks.size()) {
    text += fmt::format("; showing {}", shown.empty() ? "none of them" : name_ranks(shown));
  }
  return text;
}

std::string finding_counts(std::size_t errors, std::size_t warnings) {
  if (errors == 0) return warnings == 0 ? "no findings" : counted(warnings, "warning");
  return counted(errors, "error") + (warnings == 0 ? "" : ", " + counted(warnings, "warning"));
}

Coverage coverage_of(const analyse::Rank& rank) {
  if (rank.running()) return {false, rank.report.incomplete, "still running"};
  const bool dead = !rank.checked_at_end;
  if (rank.report.incomplete) return {dead, true, "only partly recorded"};
  return {dead, false, dead ? "ended before the check for leaks" : ""};
}

std::string_view failure_of(const Job& job) {
  const auto ranks = job.selected_ranks();
  const auto is_dead = [](const auto* rank) { return coverage_of(*rank).dead; };
  const auto is_partial = [](const auto* rank) { return coverage_of(*rank).partial; };
  if (job.exit_status != 0 || std::ranges::any_of(ranks, is_dead)) {
    return job.ended ? "the job was ended" : "the job failed";
  }
  const bool whole = job.missing.empty() && std::ranges::none_of(ranks, is_partial);
  return whole ? "" : "the job was not completely recorded";
}

Answer is_anything_wrong(const Job& job) {
  const auto errors = job.count_findings(format::Severity::error);
  std::map<std::pair<bool, std::string>, analyse::RankList> ends;  // crashes first
  for (const auto* rank : job.selected_ranks()) {
    if (rank->finalized() && rank->report.crash.empty()) continue;
    ends[{rank->report.crash.empty(), how_it_ended(rank->report, job)}].push_back(rank->number());
  }
  std::vector<std::string> parts;
  for (const auto& [end, ranks] : ends) parts.push_back(name_ranks(ranks) + " " + end.second);
  if (!job.missing.empty()) parts.push_back(name_ranks(job.missing) + " missing: no readable file");

  if (job.exit_status != 0) parts.push_back(fmt::format("exit status {}", job.exit_status));
  const std::string_view failure = job.findings.empty() ? failure_of(job) : "";
  Style style = job.findings.empty() && parts.empty() ? Style::good : Style::warning;
  if (errors != 0) style = Style::error;
  return {
      failure.empty() ? finding_counts(errors, job.findings.size() - errors) : std::string(failure),
      fmt::format("{}", fmt::join(parts, "; ")), "; ", style};
}

Answer how_much_mpi_time(const Job& job) {
  if (job.mpi_ns == 0) return {"none was recorded"};
  const auto ranks = job.selected_ranks().size();
  return {percent(ratio(job.mpi_ns, job.profiled_ns)) + " of the run",
          fmt::format("{} of {} on the average rank", duration(job.mpi_ns / ranks),
                      duration(job.profiled_ns / ranks))};
}

Answer which_rank_is_late(const Job& job) {
  if (job.selected_ranks().size() < 2) return {"none to compare"};
  const auto late = analyse::find_lateness(job);
  if (!late) return {"none stands out"};
  return {name_ranks(late->ranks), fmt::format("the others spend {} longer in MPI",
                                               duration(late->others_mpi_ns - late->mpi_ns))};
}

Answer does_it_overlap(const Job& job) {
  if (job.requests.created == 0) return {"none", "no request was created"};
  const auto overlap = analyse::estimate_overlap(job);
  if (overlap.lifetime_ns == 0) return {"unknown", "no completion was timed"};
  return {"at most " + percent(ratio(overlap.work_ns, overlap.lifetime_ns)),
          "of the time that requests were in flight went to work outside MPI", " "};
}

}  // namespace mpireq::render
