#include "report/analyse/analyses.hpp"

#include <algorithm>
#include <tuple>

namespace mpireq::analyse {
namespace {

// In a function, so that it is made before the first check registers.
auto& registered_checks() {
  static std::multimap<format::Check, void (*)(Job&)> checks;
  return checks;
}

}  // namespace

RegisteredCheck::RegisteredCheck(format::Check check, void (*function)(Job& job)) {
  registered_checks().emplace(check, function);
}

void analyse(Run& run) {
  for (Job& job : run.jobs) {
    for (const auto& [check, function] : registered_checks()) function(job);
    for (const auto analysis : {replay_events, find_efficiency, list_pending, advise, explain_gaps})
      analysis(job);
    job.finding_index.clear();
    std::stable_sort(
        job.findings.begin(), job.findings.end(), [](const Finding& left, const Finding& right) {
          return std::tie(left.severity, left.count) > std::tie(right.severity, right.count);
        });
  }
}

}  // namespace mpireq::analyse
