#include "report/analyse/hang/waits.hpp"

#include <algorithm>

#include "report/analyse/hang/steps.hpp"

namespace mpireq::analyse {
namespace {

Wait wait_of(const JobSnapshot& snapshot, const Rank& rank, const format::Thread& thread) {
  Wait wait{&rank, &thread};
  for (const format::Envelope& envelope : thread.envelopes) {
    if (envelope.peer == format::proc_null) continue;
    wait.needs.push_back({.site = *thread.site, .envelope = &envelope});
  }
  for (const format::Index index : thread.awaited) add_needs(rank.report.live[index], wait.needs);
  set_completion_states(snapshot, rank, thread.any_of, wait.needs);
  return wait;
}

}  // namespace

std::vector<const Need*> Wait::blocking_needs() const {
  const auto likely = [](const Need& need) {
    return need.completion != CompletionState::maybe_done;
  };
  const bool choose = !thread->any_of && std::ranges::any_of(needs, likely);
  std::vector<const Need*> result;
  for (const Need& need : needs) {
    if (!choose || likely(need)) result.push_back(&need);
  }
  return result;
}

JobSnapshot::JobSnapshot(const Job& whole)
    : job(whole), postings(whole), communicators(whole), waits(whole.size) {
  for (const Rank& rank : job.ranks) {
    for (const format::Thread& thread : rank.report.threads) {
      if (thread.state == "outside" || !thread.site) continue;
      waits[rank.number()].push_back(wait_of(*this, rank, thread));
    }
  }
}

}  // namespace mpireq::analyse
