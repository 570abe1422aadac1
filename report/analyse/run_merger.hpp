// Sorts the ranks in a folder into runs and jobs, by what their files say and not by their names.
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
  // `wanted` is the id of a run, or empty for the newest.
  RunMerger(symbolize::Symbolizer& symbolizer, std::string wanted, RankFilter filter)
      : symbolizer_(symbolizer), wanted_(std::move(wanted)), filter_(std::move(filter)) {}

  // Takes what it needs out of the report. Of two from one process, the first counts.
  void add(format::RankReport& report);

  // The wanted run, not yet analysed. It has no job if there is none such.
  Run finish() &&;

 private:
  struct Found {
    std::uint64_t start_unix_ns = 0;
    // By JOB. A launcher can give two jobs one name; they then show as JOB and JOB.2.
    std::map<std::string, std::list<JobMerger>> jobs;
  };

  symbolize::Symbolizer& symbolizer_;
  std::string wanted_;
  RankFilter filter_;
  std::map<std::string, Found> runs_;
};

}  // namespace mpireq::analyse
