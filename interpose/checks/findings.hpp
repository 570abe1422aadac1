// Records what the checks find, in the state, before the call goes on to MPI.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "interpose/track/request.hpp"
#include "report/format/checks.hpp"

namespace mpireq::checks {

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
  Diagnostic&& about(const track::Request& request) &&;
  // Makes it about the arguments of the site's latest call.
  Diagnostic&& about(const track::SiteStats& stats) &&;
};

// Those with one check, one site and the same related sites are one finding with a count. Returns
// it, or null if MPI itself is the caller or the rank has reached its limit of findings.
state::Finding* record(const Diagnostic& diagnostic);

// The finding that the thread's current call has already earned by misusing a request, if any.
state::FindingWithError* misuse_in(const track::SiteStats& call);

// "send", "persistent receive".
std::string noun(const track::Routine& creator);

// Says "rank N: TEXT" while the job runs, with the way to the whole story.
void say_now(std::string_view text);

}  // namespace mpireq::checks
