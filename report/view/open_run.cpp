#include "report/view/open_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/analyse/analyses.hpp"
#include "report/analyse/run_merger.hpp"
#include "report/analyse/suite.hpp"
#include "report/analyse/suppressions.hpp"
#include "report/load/read_all.hpp"
#include "report/load/runs.hpp"
#include "report/view/collect.hpp"
#include "report/view/marker.hpp"
#include "report/view/terminal.hpp"

namespace mpireq::view {
namespace {

bool is_older(const std::string& path, const analyse::Run& run) {
  const auto marker = symbolize::regular_file(marker_path(run.folder, run.id));
  const auto file = symbolize::regular_file(path);
  return file && file->modified_unix_ns < (marker ? marker->modified_unix_ns : run.start_unix_ns);
}

analyse::Run merge(load::RunFiles chosen, const Options& options, symbolize::Symbolizer& symbolizer,
                   std::vector<load::RankFile>& states) {
  const auto& files = chosen.files;
  analyse::Run run{
      .id = chosen.id, .folder = options.folder, .other_runs = std::move(chosen.others)};
  restore_symbols(run, symbolizer);
  analyse::RunMerger merger(symbolizer, run.id, options.ranks);
  Progress progress(files.size());
  load::read_all(files, [&](const load::RankFile& file, load::Loaded& loaded) {
    progress.advance();
    if (!loaded.report) return run.unreadable.push_back({file.path, loaded.cause});
    if (file.is_state() && loaded.report->run == run.id) states.push_back(file);
    merger.add(*loaded.report);
  });
  analyse::Run merged = std::move(merger).finish();
  run.start_unix_ns = merged.start_unix_ns;
  run.jobs = std::move(merged.jobs);
  for (auto& file : run.unreadable) file.is_older = is_older(file.path, run);
  return run;
}

std::string why_empty(const analyse::Run& run, const Options& options) {
  if (!run.other_runs.empty() && options.run.empty()) {
    return fmt::format(
        "{} has no readable report of its newest run, {}; for --run, it also has: {}", run.folder,
        run.id, fmt::join(run.other_runs, ", "));
  }
  if (!run.other_runs.empty()) {
    return fmt::format("{} has no run {}, only: {}", run.folder, run.id,
                       fmt::join(run.other_runs, ", "));
  }
  if (!run.unreadable.empty()) return fmt::format("{} has no readable report", run.folder);
  return fmt::format(
      "{} has no report: no rank has started MPI under mpireq with this as its output", run.folder);
}

}  // namespace

analyse::Run analyse_run(load::RunFiles files, const Options& options,
                         symbolize::Symbolizer& symbolizer) {
  std::vector<load::RankFile> states;
  analyse::Run run = merge(std::move(files), options, symbolizer, states);
  if (run.jobs.empty()) return run;
  if (options.collect) collect(run, states, symbolizer, options);
  if (std::all_of(run.jobs.begin(), run.jobs.end(),
                  [](const auto& job) { return job.selected_ranks().empty(); })) {
    throw NothingToShow(fmt::format("--rank names no rank with a report; the job's are 0 to {}",
                                    run.jobs.front().size - 1),
                        run.unreadable);
  }
  const bool ended = options.ended || was_ended(run);
  for (auto& job : run.jobs) {
    job.ended = ended;
    job.folder = run.folder;
  }
  run.exit_status = options.exit_status != 0 ? options.exit_status : saved_exit_status(run);
  if (run.jobs.size() == 1) run.jobs.front().exit_status = run.exit_status;
  analyse::analyse(run);
  return run;
}

void sift_findings(analyse::Run& run, const Options& options) {
  analyse::add_fingerprints(run);
  analyse::suppress(run, options.suppressions);
  if (options.baseline) analyse::apply_baseline(run, *options.baseline);
  analyse::list_tests(run);
}

analyse::Run open_run(const Options& options, symbolize::Symbolizer& symbolizer) {
  if (options.all_runs) return open_suite(options, symbolizer);
  analyse::Run run = analyse_run(
      load::select_run(load::rank_files(options.folder, options.state_folder), options.run),
      options, symbolizer);
  if (run.jobs.empty()) throw NoRank(why_empty(run, options), run.unreadable);
  sift_findings(run, options);
  return run;
}

}  // namespace mpireq::view
