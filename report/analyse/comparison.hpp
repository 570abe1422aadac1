// --compare: a run against an earlier one.
#pragma once

#include <string>
#include <vector>

#include "report/format/checks.hpp"
#include "report/symbolize/location.hpp"

namespace mpireq::analyse {

struct ChangedFinding {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, check);
  MPIREQ_FIELD(format::Severity, severity) = format::Severity::warning;
  MPIREQ_FIELD(std::string, message);
  MPIREQ_FIELD(std::string, fingerprint);
  MPIREQ_FIELD(std::string, routine);
  symbolize::Stack stack;
};

struct ChangedLine {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, routine);
  MPIREQ_FIELD(bool, is_work) = false;       // the time before the call, outside MPI, and not in it
  MPIREQ_FIELD(double, seconds_before) = 0;  // summed over ranks
  MPIREQ_FIELD(double, seconds_after) = 0;
  symbolize::Stack stack;
};

struct Comparison {
  std::string earlier_run;
  std::vector<ChangedFinding> new_findings, gone_findings;
  std::vector<ChangedLine> lines;  // the largest change first
};

}  // namespace mpireq::analyse
