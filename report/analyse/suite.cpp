#include "report/analyse/suite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/analyse/fingerprints.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::analyse {
namespace {

// From the stack, so that a rank does nothing for it, and a leak is put on the test that made it.
std::optional<std::string> python_test(const symbolize::Stack& stack) {
  for (std::size_t index = 1; index < stack.size(); ++index) {
    const std::string& caller = stack[index]->function;
    if (caller != "pytest_pyfunc_call" && caller != "_callTestMethod") continue;
    const symbolize::Location& test = *stack[index - 1];
    return fmt::format("{}::{}", symbolize::base_name(test.file), test.function);
  }
  return std::nullopt;
}

struct Occurrence {
  const Site* site;
  Finding* finding;
};

void fold_occurrences(const std::vector<Occurrence>& all) {
  Finding& first = *std::ranges::max(all, {}, [](const Occurrence& one) {
                      return one.finding->severity;
                    }).finding;
  std::set<std::string> tests;
  std::set<std::string> fingerprints{first.fingerprint};
  for (const auto& [site, finding] : all) {
    tests.insert(finding->tests.begin(), finding->tests.end());
    finding->is_repeat = finding != &first;
    if (fingerprints.insert(finding->fingerprint).second) first.other_stacks.push_back(site->stack);
  }
  first.tests.assign(tests.begin(), tests.end());
}

}  // namespace

std::string test_name(const Job& job) {
  const format::RankReport& report = job.ranks.front().report;
  return report.name.empty() ? std::string(symbolize::base_name(report.program)) : report.name;
}

void list_tests(Run& run) {
  std::map<CallIdentity, std::vector<Occurrence>> by_line;
  for (Job& job : run.jobs) {
    const bool is_named = run.is_suite || !job.ranks.front().report.name.empty();
    for (Finding& finding : job.findings) {
      const Site& site = job.sites[finding.site];
      if (const auto test = python_test(site.stack)) finding.tests.push_back(*test);
      if (is_named && (finding.tests.empty() || !job.ranks.front().report.name.empty())) {
        finding.tests.push_back(test_name(job));
      }
      if (!run.is_suite) continue;
      CallIdentity line = identify_finding(job, finding);
      line.callers.clear();
      by_line[std::move(line)].push_back({&site, &finding});
    }
  }
  for (const auto& entry : by_line) fold_occurrences(entry.second);
}

}  // namespace mpireq::analyse
