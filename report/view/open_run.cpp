#include "report/view/open_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/analyse/analyses.hpp"
#include "report/analyse/run_merger.hpp"
#include "report/analyse/suppressions.hpp"
#include "report/load/read_all.hpp"
#include "report/view/collect.hpp"
#include "report/view/terminal.hpp"

namespace mpireq::view {
namespace {

using StatesByRun = std::map<std::string, std::vector<load::RankFile>>;

analyse::Run merge(const Options& options, symbolize::Symbolizer& symbolizer, StatesByRun& states) {
  auto unreadable = restore_symbols(options.folder, symbolizer);
  const auto files = load::rank_files(options.folder, options.state_folder);
  analyse::RunMerger merger(symbolizer, options.run, options.ranks);
  Progress progress(files.size());
  load::read_all(files, [&](const load::RankFile& file, load::Loaded& loaded) {
    progress.advance();
    if (!loaded.report) return unreadable.push_back({file.path, loaded.cause});
    if (file.is_state()) states[loaded.report->run].push_back(file);
    merger.add(*loaded.report);
  });
  analyse::Run run = std::move(merger).finish();
  run.folder = options.folder;
  run.unreadable = std::move(unreadable);
  return run;
}

std::string why_empty(const analyse::Run& run) {
  if (!run.other_runs.empty()) {
    return fmt::format("{} has no run {}, only: {}", run.folder, run.id,
                       fmt::join(run.other_runs, ", "));
  }
  if (!run.unreadable.empty()) return fmt::format("{} has no readable report", run.folder);
  return fmt::format(
      "{} has no report: no rank has started MPI under mpireq with this as its output", run.folder);
}

}  // namespace

analyse::Run open_run(const Options& options, symbolize::Symbolizer& symbolizer) {
  StatesByRun states;
  analyse::Run run = merge(options, symbolizer, states);
  if (run.jobs.empty()) throw NothingToShow(why_empty(run), run.unreadable);
  if (options.collect) collect(run, states[run.id], symbolizer, options.ended);
  if (std::all_of(run.jobs.begin(), run.jobs.end(),
                  [](const auto& job) { return job.selected_ranks().empty(); })) {
    throw NothingToShow(fmt::format("--rank names no rank with a report; the job's are 0 to {}",
                                    run.jobs.front().size - 1),
                        run.unreadable);
  }
  const bool ended = options.ended || was_ended(run);
  for (auto& job : run.jobs) job.ended = ended;
  analyse::analyse(run);
  analyse::suppress(run, options.suppressions);
  return run;
}

}  // namespace mpireq::view
