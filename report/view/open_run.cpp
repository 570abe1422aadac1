#include "report/view/open_run.hpp"

#include "report/analyse/analyses.hpp"
#include "report/analyse/run_merger.hpp"
#include "report/load/read_all.hpp"

namespace mpireq::view {

analyse::Run open_run(const Options& options, symbolize::Symbolizer& symbolizer) {
  analyse::RunMerger merger(symbolizer, options.run, options.ranks);
  std::vector<analyse::Unreadable> unreadable;
  load::read_all(load::rank_files(options.folder, options.state_folder),
                 [&](const load::RankFile& file, load::Loaded& loaded) {
                   if (loaded.report) {
                     merger.add(*loaded.report);
                   } else {
                     unreadable.push_back({file.path, loaded.cause});
                   }
                 });
  analyse::Run run = std::move(merger).finish();
  if (run.jobs.empty()) throw std::runtime_error("no report in " + options.folder);
  run.folder = options.folder;
  run.unreadable = std::move(unreadable);
  for (auto& job : run.jobs) job.ended = options.ended;
  analyse::analyse(run);
  return run;
}

}  // namespace mpireq::view
