// mpi-error: a call that MPI refused, or a request that it failed.
#pragma once

#include "interpose/mpi/failed_requests.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/track/findings.hpp"

namespace mpireq::checks::mpi_error {

struct Cause {
  std::string text;
  std::string_view hint;
};

inline Cause bad_tag(const SiteStats& stats) {
  for (const ArgumentCache& cached : stats.cached) {
    if (mpi::tag_upper_bound > 0 && cached.tag > mpi::tag_upper_bound) {
      return {fmt::format("tag {} is above MPI_TAG_UB, which is {} here", cached.tag,
                          mpi::tag_upper_bound),
              "keep tags at or below MPI_TAG_UB; the standard promises only 32767"};
    }
  }
  const int tag = std::min(stats.cached[0].tag, stats.cached[1].tag);
  return {tag < 0 ? fmt::format("tag {} is negative", tag) : "the tag is out of range",
          "use a tag from 0 to MPI_TAG_UB; only a receive may name MPI_ANY_TAG"};
}

inline Cause bad_rank(const SiteStats& stats, const char* role) {
  constexpr std::string_view hint = "name a rank of this communicator, or MPI_PROC_NULL for none";
  for (const ArgumentCache& cached : stats.cached) {
    const int size = cached.communicator ? cached.communicator->peers().size : 0;
    if (size > 0 && (cached.peer < 0 || cached.peer >= size) && cached.peer != MPI_PROC_NULL) {
      return {fmt::format("{} {} is out of range: {} has ranks 0 to {}", role, cached.peer,
                          cached.communicator->name.data(), size - 1),
              hint};
    }
  }
  return {fmt::format("the {} is out of range", role), hint};
}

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
inline bool add_to_misuse(const SiteStats& stats, int error_class, bool fatal) {
  state::Finding* misuse = misuse_in(stats);
  if (!misuse || error_class == MPI_ERR_TRUNCATE) return false;
  if (fatal) misuse->severity = Severity::error;
  if (fatal || misuse->mpi_error[0] == '\0') {
    assign(misuse->mpi_error,
           fmt::format("MPI refused the call{} ({})", fatal ? ", and ended the job" : "",
                       mpi::describe_error_class(error_class, fatal)));
  }
  return true;
}

inline void diagnose(const Call& call, int error_class, const Request* failed, bool fatal) {
  const SiteStats& stats = call.site_stats();
  if (add_to_misuse(stats, error_class, fatal)) return;
  const auto requests = failed ? std::vector{failed} : suspects(call);
  const state::Envelope& received =
      requests.size() == 1 ? requests[0]->envelope : stats.last[stats.sends ? 1 : 0];
  Cause cause;
  if (error_class == MPI_ERR_TAG) cause = bad_tag(stats);
  if (error_class == MPI_ERR_RANK) cause = bad_rank(stats, "rank");
  if (error_class == MPI_ERR_ROOT) cause = bad_rank(stats, "root");
  if (error_class == MPI_ERR_TRUNCATE) cause.text = truncation(received.bytes);
  if (error_class == MPI_ERR_IN_STATUS && !requests.empty()) {
    cause.text =
        requests.size() == 1
            ? "a request failed, most likely because its message was truncated"
            : "one of these receives failed, most likely because its message was truncated";
  }
  const std::string of_mpi = mpi::describe_error_class(error_class, fatal);
  cause.text = cause.text.empty() ? of_mpi : fmt::format("{} ({})", cause.text, of_mpi);
  Diagnostic diagnostic{"mpi-error"_check, stats.site,
                        fmt::format("{} failed{}: {}", stats.routine().name,
                                    fatal ? ", and MPI ended the job" : "", cause.text),
                        cause.hint, fatal ? Severity::error : Severity::warning};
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
