#include "report/render/answers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/analyse/balance.hpp"
#include "report/analyse/words.hpp"
#include "report/render/text_stack.hpp"
#include "report/symbolize/frames.hpp"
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
  if (job.slowness.is_traced) text += ", with --trace";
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
  if (!late) {
    if (job.slowness.is_traced || job.elapsed_ns < 100'000'000 ||
        ratio(job.mpi_ns, job.profiled_ns) < 0.1) {
      return {"none stands out"};
    }
    return {"none over the whole run",
            "--trace shows whether the ranks take turns, or data is slow to move", "; "};
  }
  const bool is_one = late->ranks.size() == 1;
  std::string detail = fmt::format("the others spend {} longer in MPI{}",
                                   duration(late->others_mpi_ns - late->mpi_ns),
                                   late->is_in_total ? "" : " after it");
  if (late->work_site) {
    detail += fmt::format("; {} {} longer {}", is_one ? "it works" : "they work",
                          duration(late->extra_work_ns),
                          name_stretch(job, job.sites[*late->work_site].follows, *late->work_site));
  }
  return {name_ranks(late->ranks), detail};
}

Answer how_efficient(const Job& job) {
  const auto& [parallel, load_balance, communication] = job.slowness.efficiency;
  return {percent(parallel), fmt::format("load balance {} times communication {}",
                                         percent(load_balance), percent(communication))};
}

std::string name_stretch(const Job& job, std::optional<analyse::SiteId> from, analyse::SiteId to) {
  const auto place = [&](analyse::SiteId id) {
    const analyse::Site& site = job.sites[id];
    return site.stack.empty() ? site.routine
                              : place_of(*site.stack[symbolize::user_frame(site.stack)]);
  };
  if (!from) return "before the call at " + place(to);
  if (place(*from) == place(to)) return "between two calls at " + place(to);
  return fmt::format("between the calls at {} and {}", place(*from), place(to));
}

std::string name_cause(const Job& job, const analyse::Cause& cause) {
  const std::string ranks = name_ranks(cause.ranks);
  if (cause.in_call)
    return fmt::format("{}, busy in {}", ranks, name_site(job.sites[cause.to], page_width));
  const symbolize::Stack& hot = cause.hot_stack;
  return fmt::format(
      "{}, {}{}", ranks,
      hot.empty()
          ? ""
          : fmt::format("in {}, ", name_frame(*hot[symbolize::user_frame(hot)], page_width)),
      name_stretch(job, cause.from, cause.to));
}

Answer why_do_ranks_wait(const Job& job) {
  constexpr double least_blamed = 0.05;  // of the run
  const analyse::Slowness& slowness = job.slowness;
  const auto share = [&](double seconds) {
    return seconds / std::max(slowness.traced_seconds, 1e-9);
  };
  double waiting = 0;
  double transfer = 0;
  for (const analyse::Waiting& each : slowness.waits)
    (each.cause == "transfer" ? transfer : waiting) += each.seconds;
  Answer answer{percent(share(waiting)) + " of the run is waiting.",
                "No one stretch of work is to blame.", " "};
  if (!slowness.causes.empty() && share(slowness.causes[0].seconds) >= least_blamed) {
    const analyse::Cause& cause = slowness.causes[0];
    const double saved_ns = cause.seconds * 1e9 / static_cast<double>(job.selected_ranks().size());
    answer.detail = fmt::format(
        "{} is caused by {}. With that work spread evenly, the job would take up to {} less.",
        percent(share(cause.seconds)), name_cause(job, cause),
        duration(static_cast<std::uint64_t>(std::min(saved_ns, 1e19))));
  }
  if (share(transfer) >= least_blamed) {
    const auto most = std::ranges::find(slowness.waits, "transfer", &analyse::Waiting::cause);
    answer.detail +=
        fmt::format(" Another {} is transfer, the most of it in {}.", percent(share(transfer)),
                    name_site(job.sites[most->site], page_width));
  }
  return answer;
}

}  // namespace mpireq::render
