// Records what the checks find, in the state, before the call goes on to MPI.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "interpose/track/events.hpp"
#include "report/format/checks.hpp"

namespace mpireq::track {

using format::Check;
using format::Severity;

struct Diagnostic {
  struct Related {
    std::string_view role;
    const state::Site* site;
  };

  Check check;
  const state::Site* site;  // the faulty call
  std::string message;      // the first occurrence's is kept
  std::string_view hint;
  Severity severity = format::info(check).severity;
  const state::Site* subject = nullptr;  // whose operation `envelope` describes
  state::Envelope envelope;
  std::vector<Related> related;  // up to four

  // Makes it about a request, and the line that created it.
  Diagnostic&& about(const state::Site& creator, const state::Envelope& arguments) &&;
  Diagnostic&& about(const Request& request) && {
    return std::move(*this).about(*request.creator().site, request.envelope);
  }
  // Makes it about the arguments of the site's latest call.
  Diagnostic&& about(const SiteStats& stats) &&;
};

// Those with one check, one site and the same related sites are one finding with a count. Returns
// it, or null if MPI itself is the caller or the rank has reached its limit of findings.
state::Finding* record(const Diagnostic& diagnostic);

// The program's outermost call in this thread, unless that has taken a fast path.
struct CurrentCall {
  const Routine* routine = nullptr;
  Caller caller{};
  state::Finding* misuse = nullptr;
};
inline constinit thread_local CurrentCall current_call;

// Its site, which takes a look at the stack.
const Site& current_site();

// For a fault that MPI may then refuse the call over. That is told within this finding.
void record_misuse(const Diagnostic& diagnostic);

// The misuse that was recorded for the thread's current call, if any.
state::Finding* misuse_in(const SiteStats& call);

// "send", "persistent receive".
std::string noun(const Routine& creator);

// Says "rank N: TEXT" while the job runs, with the way to the whole story.
void say_now(std::string_view text);

}  // namespace mpireq::track

namespace mpireq::checks {
using namespace track;
}
