// Recognises a finding in another run.
#pragma once

#include <map>
#include <string>

#include "report/analyse/call_identity.hpp"
#include "report/analyse/run.hpp"

namespace mpireq::analyse {

CallIdentity identify_finding(const std::string& check, const std::string& routine,
                              const symbolize::Stack& stack);
CallIdentity identify_finding(const Job& job, const Finding& finding);

void add_fingerprints(Run& run);

// Different findings, each with the gravest severity that it had.
struct FindingSet {
  FindingSet() = default;
  explicit FindingSet(const Run& run);
  void add(CallIdentity identity, format::Severity severity);

  std::map<CallIdentity, format::Severity> severities;
};

// Those of `after` that `before` has too, with the severities that they have there.
FindingSet find_known(const FindingSet& before, const FindingSet& after);

// Removes and counts the findings that the baseline holds, unless they have become graver.
void apply_baseline(Run& run, const FindingSet& baseline);

}  // namespace mpireq::analyse
