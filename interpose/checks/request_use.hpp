// bad-start, wrong-kind, freed-receive and never-started: a routine that does not suit its request.
#pragma once

#include "interpose/track/findings.hpp"
#include "interpose/track/request_rules.hpp"

namespace mpireq::checks::request_use {

inline std::string a_request(std::string_view state, const std::string& noun) {
  const std::string words = fmt::format("{}{} request", state, noun);
  return fmt::format("{} {}", words.starts_with('a') || words.starts_with('i') ? "an" : "a", words);
}

// MPI_Request_get_status leaves a request to "a test, wait or free", yet the standard also forbids
// freeing a collective or one-sided one. MPICH's own tests do so; other libraries refuse it.
inline Diagnostic refusal(const SiteStats& by, std::string_view what, bool is_complete) {
  const Action action = by.routine().action;
  Diagnostic diagnostic{action == Action::start ? "bad-start"_check : "wrong-kind"_check, by.site,
                        fmt::format("{} does not accept {}", by.routine().name, what)};
  if (action == Action::free && is_complete && completion_was_inspected) {
    diagnostic.severity = Severity::warning;
  }
  return diagnostic;
}

inline void check_own(const SiteStats& by, const Request& request) {
  namespace flag = state::flag;
  const Action action = by.routine().action;
  const Routine& creator = request.routine();
  if (!rules::accepts(request, action)) {
    const bool state_matters = action == Action::free || action == Action::cancel ||
                               rules::states_for(action, creator.kind, creator.traits);
    const char* state = !state_matters ? "" : request.active() ? "active " : "inactive ";
    Diagnostic diagnostic =
        refusal(by, a_request(state, noun(creator)), request.has(flag::complete));
    // The standard speaks only of cancelling what is pending. Some libraries refuse this; none
    // harms.
    if (action == Action::cancel && !request.active()) diagnostic.severity = Severity::warning;
    record_misuse(std::move(diagnostic).about(request));
  } else if (action == Action::free && creator.is(trait::receives) && creator.is(trait::tagged) &&
             request.active() && request.envelope.peer != format::proc_null &&
             !request.has(flag::complete | flag::cancelled | flag::doubtful)) {
    record(Diagnostic{"freed-receive"_check, by.site,
                      "a receive was freed while active, so the program cannot know when its data "
                      "has arrived"}
               .about(request));
  }
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::RequestUsed& used) {
    const auto& [by, entry, is_null] = used;
    const Action action = by.routine().action;
    if (is_null && action != Action::ask_arrived) {
      record_misuse(refusal(by, "MPI_REQUEST_NULL", false));
    }
    if (entry.is_request()) check_own(by, *entry);
    if (entry.is_shared() && !(rules::states_for(action, entry.shared().kind, 0) & rules::active)) {
      const auto kind = format::request_noun(mpireq_kind_name(entry.shared().kind), false, false);
      record_misuse(refusal(by, a_request("", kind), true));
    }
  }

  static void on(const event::RequestUnchanged& unchanged) {
    const auto& [by, request] = unchanged;
    if (request.active() || request.has(state::flag::ever_started)) return;
    if (!by.routine().is(trait::blocks)) return;
    record(Diagnostic{"never-started"_check, by.site,
                      fmt::format("{} was given {} that was never started", by.routine().name,
                                  a_request("", noun(request.routine())))}
               .about(request));
  }
};

}  // namespace mpireq::checks::request_use
