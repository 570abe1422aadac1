// mpi-error: a call that MPI refused, or a request that it failed.
#pragma once

#include "interpose/mpi/failed_requests.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/track/findings.hpp"

namespace mpireq::checks::mpi_error {

inline std::string truncation(std::uint64_t room) {
  return fmt::format("the message was truncated: it is longer than the receive buffer{}",
                     room > 0 ? fmt::format(" of {} bytes", room) : "");
}

// Where the call does not tell which request failed: only a receive can be truncated.
inline std::vector<const Request*> suspects(const Call& call) {
  std::vector<const Request*> found;
  for (std::size_t index = 0; index < call.awaited_count && found.size() < 4; ++index) {
    const Request* request = call.awaited_request(index);
    if (!request || request->status == state::Status::vacant) continue;
    const bool may_fail = request->active() && request->routine().is(trait::receives);
    const auto same_site = [&](const auto* other) { return other->stats == request->stats; };
    if ((may_fail || call.awaited_count == 1) && std::ranges::none_of(found, same_site)) {
      found.push_back(request);
    }
  }
  return found;
}

// One fault is one finding: MPI's answer to a misuse is told there.
inline bool add_to_misuse(state::Finding* misuse, int error_class, bool fatal) {
  if (!misuse) return false;
  // A message that is too long is a fault of its own. A one-sided call gives both sizes itself.
  const Routine& routine = *static_cast<const Site*>(misuse->site)->called;
  const bool one_sided =
      routine.is(trait::sends | trait::receives) && !routine.is(trait::tagged | trait::collective);
  if (error_class == MPI_ERR_TRUNCATE && !one_sided) return false;
  // A program may pass a bad argument on purpose, and handle the error.
  if (misuse->check == "bad-argument"_check) misuse->severity = Severity::warning;
  if (fatal) misuse->severity = Severity::error;
  if (fatal || misuse->mpi_error[0] == '\0') {
    assign(misuse->mpi_error,
           fmt::format("MPI refused the call{} ({})", fatal ? ", and ended the job" : "",
                       mpi::describe_error_class(error_class, fatal)));
  }
  return true;
}

inline Diagnostic failure_of(const Site& site, std::string_view cause, int error_class,
                             bool fatal) {
  const std::string of_mpi = mpi::describe_error_class(error_class, fatal);
  return {"mpi-error"_check, &site,
          fmt::format("{} failed{}: {}", site.called->name, fatal ? ", and MPI ended the job" : "",
                      cause.empty() ? of_mpi : fmt::format("{} ({})", cause, of_mpi)),
          "", fatal ? Severity::error : Severity::warning};
}

inline void diagnose(const Call& call, int error_class, const Request* failed, bool fatal) {
  const SiteStats& stats = call.site_stats();
  if (add_to_misuse(misuse_in(stats), error_class, fatal)) return;
  const auto requests = failed ? std::vector{failed} : suspects(call);
  const state::Envelope& received =
      requests.size() == 1 ? requests[0]->envelope : stats.last[stats.sends ? 1 : 0];
  std::string cause;
  if (error_class == MPI_ERR_TRUNCATE) cause = truncation(received.bytes);
  if (error_class == MPI_ERR_IN_STATUS && !requests.empty()) {
    cause = requests.size() == 1
                ? "a request failed, most likely because its message was truncated"
                : "one of these receives failed, most likely because its message was truncated";
  }
  Diagnostic diagnostic = failure_of(stats.where(), cause, error_class, fatal);
  if (requests.size() == 1) {
    record(std::move(diagnostic).about(*requests[0]));
    return;
  }
  for (const auto* request : requests) {
    diagnostic.related.push_back({"created", request->creator().site});
  }
  record(std::move(diagnostic).about(stats));
}

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::CallFailed& failure) {
    const auto& [call, error_class, fatal] = failure;
    const auto failures = mpi::failed_requests(call, error_class);
    for (const auto& [request, its_class] : failures) diagnose(call, its_class, request, fatal);
    if (failures.empty()) diagnose(call, error_class, nullptr, fatal);
  }

  // Programs try such calls to see whether they work, so only a fatal failure is a finding.
  static void on(const event::LocalCallFailed& failure) {
    const auto [error_class, fatal] = failure;
    if (add_to_misuse(current_call.misuse, error_class, fatal) || !fatal) return;
    record(failure_of(current_site(), "", error_class, true));
  }

  static void on(const event::RequestUnchanged& unchanged) {
    const auto& [by, request] = unchanged;
    if (!request.active()) return;
    record(Diagnostic{"mpi-error"_check, by.site,
                      fmt::format("{} returned success but left a request as it was: it failed, "
                                  "most likely because its message was truncated",
                                  by.routine().name)}
               .about(request));
  }
};

}  // namespace mpireq::checks::mpi_error
