// The analyses that need all the ranks of a job.
#pragma once

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// Runs each on each job, then puts the findings in order.
void analyse(Run& run);

// Each file in checks/ defines one of these. Its function reads the job and calls add_finding().
// The functions run in the order of their rows in the table of checks.
struct RegisteredCheck {
  RegisteredCheck(format::Check check, void (*function)(Job& job));
};

// After the checks.
void replay_events(Job& job);    // for the consumers of replay/events.hpp, if the ranks kept logs
void find_efficiency(Job& job);  // fills what Job::slowness has at every level
void list_pending(Job& job);  // fills Job::pending: active requests first, then the largest counts
void advise(Job& job);        // fills Job::advice, the most time at stake first
void explain_gaps(Job& job);  // adds a note for each reason why sites lack a line or its text

}  // namespace mpireq::analyse
