// Sorts the ranks of a run into jobs, by what their files say and not by their names.
#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "report/analyse/job_merger.hpp"
#include "report/symbolize/symbolizer.hpp"

namespace mpireq::analyse {

class RunMerger {
 public:
  RunMerger(symbolize::Symbolizer& symbolizer, std::string id, RankFilter filter)
      : symbolizer_(symbolizer), run_{.id = std::move(id)}, filter_(std::move(filter)) {}

  // Takes what it needs out of the report. Of two from one process, the first counts. One of
  // another run is ignored.
  void add(format::RankReport& report);

  // Not yet analysed. It has no job if no report was of this run.
  Run finish() &&;

 private:
  symbolize::Symbolizer& symbolizer_;
  Run run_;
  RankFilter filter_;
  // By JOB. A launcher can give two jobs one name; they then show as JOB and JOB.2.
  std::map<std::string, std::list<JobMerger>> jobs_;
};

}  // namespace mpireq::analyse
