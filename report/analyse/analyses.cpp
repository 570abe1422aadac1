#include "report/analyse/analyses.hpp"

#include <algorithm>
#include <initializer_list>
#include <tuple>

#include "report/analyse/advice.hpp"
#include "report/analyse/gaps.hpp"
#include "report/analyse/hang/explain.hpp"
#include "report/analyse/matching/match_messages.hpp"
#include "report/analyse/pending.hpp"

namespace mpireq::analyse {
namespace {

// Each reads the job and adds to it; findings go through Job::add_finding().
using Analysis = void (*)(Job&);
const std::initializer_list<Analysis> analyses{
    explain_hang, match_messages, list_pending, advise, explain_gaps,
};

}  // namespace

void analyse(Run& run) {
  for (Job& job : run.jobs) {
    for (const Analysis analysis : analyses) analysis(job);
    job.finding_index.clear();
    std::stable_sort(
        job.findings.begin(), job.findings.end(), [](const Finding& left, const Finding& right) {
          return std::tie(left.severity, left.count) > std::tie(right.severity, right.count);
        });
  }
}

}  // namespace mpireq::analyse
