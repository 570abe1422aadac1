#include "interpose/mpi/errors.hpp"

#include <fmt/format.h>

#include "interpose/checks/findings.hpp"
#include "interpose/checks/watchdog.hpp"
#include "interpose/mpi/failed_requests.hpp"
#include "interpose/mpi/library.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/track/rank_files.hpp"

namespace mpireq::mpi {
namespace {

using checks::Diagnostic;
namespace trait = state::trait;

struct Cause {
  std::string text;
  std::string_view hint;
};

Cause bad_tag(const track::SiteStats& stats) {
  for (const track::ArgumentCache& cached : stats.cached) {
    if (tag_upper_bound > 0 && cached.tag > tag_upper_bound) {
      return {
          fmt::format("tag {} is above MPI_TAG_UB, which is {} here", cached.tag, tag_upper_bound),
          "keep tags at or below MPI_TAG_UB; the standard promises only 32767"};
    }
  }
  const int tag = std::min(stats.cached[0].tag, stats.cached[1].tag);
  return {tag < 0 ? fmt::format("tag {} is negative", tag) : "the tag is out of range",
          "use a tag from 0 to MPI_TAG_UB; only a receive may name MPI_ANY_TAG"};
}

Cause bad_rank(const track::SiteStats& stats, const char* role) {
  constexpr std::string_view hint = "name a rank of this communicator, or MPI_PROC_NULL for none";
  for (const track::ArgumentCache& cached : stats.cached) {
    const int size = cached.communicator ? cached.communicator->peers().size : 0;
    if (size > 0 && (cached.peer < 0 || cached.peer >= size) && cached.peer != MPI_PROC_NULL) {
      return {fmt::format("{} {} is out of range: {} has ranks 0 to {}", role, cached.peer,
                          cached.communicator->name.data(), size - 1),
              hint};
    }
  }
  return {fmt::format("the {} is out of range", role), hint};
}

std::string truncation(std::uint64_t room) {
  return fmt::format("the message was truncated: it is longer than the receive buffer{}",
                     room > 0 ? fmt::format(" of {} bytes", room) : "");
}

// Where the call does not tell which request failed: only a receive can be truncated.
std::vector<const track::Request*> suspects(const track::Call& call) {
  std::vector<const track::Request*> found;
  for (std::size_t index = 0; index < call.awaited_count && found.size() < 4; ++index) {
    const track::Request* request = call.awaited_request(index);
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
bool add_to_misuse(const track::SiteStats& stats, int error_class, bool fatal) {
  state::FindingWithError* misuse = checks::misuse_in(stats);
  if (!misuse || error_class == MPI_ERR_TRUNCATE) return false;
  if (fatal) misuse->severity = checks::Severity::error;
  if (fatal || misuse->mpi_error[0] == '\0') {
    track::assign(misuse->mpi_error,
                  fmt::format("MPI refused the call{} ({})", fatal ? ", and ended the job" : "",
                              describe_error_class(error_class, fatal)));
  }
  return true;
}

void diagnose(const track::Call& call, int error_class, const track::Request* failed, bool fatal) {
  const track::SiteStats& stats = call.site_stats();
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
  const std::string of_mpi = describe_error_class(error_class, fatal);
  cause.text = cause.text.empty() ? of_mpi : fmt::format("{} ({})", cause.text, of_mpi);
  Diagnostic diagnostic{"mpi-error"_check, stats.site,
                        fmt::format("{} failed{}: {}", stats.where().called->name,
                                    fatal ? ", and MPI ended the job" : "", cause.text),
                        cause.hint, fatal ? checks::Severity::error : checks::Severity::warning};
  if (requests.size() == 1) {
    checks::record(std::move(diagnostic).about(*requests[0]));
    return;
  }
  for (const auto* request : requests) {
    diagnostic.related.push_back({"created", request->creator().site});
  }
  checks::record(std::move(diagnostic).about(stats));
}

void diagnose_each(const track::Call& call, int error_class, bool fatal) {
  const auto failures = failed_requests(call, error_class);
  for (const auto& [request, its_class] : failures) diagnose(call, its_class, request, fatal);
  if (failures.empty()) diagnose(call, error_class, nullptr, fatal);
}

// A collective that MPI refused took no place in the communicator's order.
void uncount_collective(track::SiteStats& stats, int error_class) {
  const int refusals[] = {MPI_ERR_BUFFER, MPI_ERR_COUNT, MPI_ERR_TYPE,
                          MPI_ERR_ROOT,   MPI_ERR_OP,    MPI_ERR_ARG};
  track::Communicator* communicator = stats.cached[0].communicator;
  if (!communicator || !stats.where().called->is(trait::collective) ||
      std::ranges::count(refusals, error_class) == 0) {
    return;
  }
  --communicator->collectives.atomic();
  stats.last[0].tag = state::absent;
}

void doubt_message_counts(const track::SiteStats& stats) {
  for (const track::ArgumentCache& cached : stats.cached) {
    if (cached.traffic) cached.traffic->inexact = 1;
  }
}

}  // namespace

void call_abandoned(const track::Call& call) {
  const track::SiteStats& stats = call.site_stats();
  doubt_message_counts(stats);
  // Later collectives are paired by their numbers, and so are the communicators that they make.
  if (!stats.counted || !stats.where().called->is(trait::collective)) return;
  track::mark_incomplete(
      fmt::format("{} was left by a jump or an exception", stats.where().called->name),
      state::unseen::other_calls);
}

void call_failed(const track::Call& call, int code) {
  doubt_message_counts(call.site_stats());
  int error_class = code;
  real.Error_class(code, &error_class);
  uncount_collective(call.site_stats(), error_class);
  diagnose_each(call, error_class, false);
}

void request_failed_silently(const track::SiteStats& by, const track::Request& request) {
  checks::record(
      Diagnostic{"mpi-error"_check, by.site,
                 fmt::format("{} returned success but left a request as it was: it failed, most "
                             "likely because its message was truncated",
                             by.where().called->name)}
          .about(request));
}

void call_is_fatal(int error_class) {
  if (track::header->end != state::End::running) return;
  track::update_times();
  const track::Call* call =
      track::this_thread_state ? track::this_thread_state->innermost_call() : nullptr;
  const auto failures = call ? failed_requests(*call, error_class) : std::vector<FailedRequest>();
  track::header->end_forced =
      may_follow_a_death(failures.empty() ? error_class : failures.front().error_class);
  track::header->end = state::End::mpi_error;
  if (call) diagnose_each(*call, error_class, true);
  checks::save_state_now();
  track::say_unsaved_findings();
}

}  // namespace mpireq::mpi
