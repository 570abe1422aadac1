#include "interpose/mpi/errors.hpp"

#include <fmt/format.h>

#include "interpose/checks/findings.hpp"
#include "interpose/mpi/library.hpp"
#include "interpose/mpi/objects.hpp"

namespace mpireq::mpi {
namespace {

using checks::Accusation;
namespace trait = state::trait;

struct Cause {
  std::string text;
  std::string_view hint;
};

Cause bad_tag(const track::Tally& tally) {
  for (const track::Memo& memo : tally.memo) {
    if (tag_upper_bound > 0 && memo.tag > tag_upper_bound) {
      return {
          fmt::format("tag {} is above MPI_TAG_UB, which is {} here", memo.tag, tag_upper_bound),
          "keep tags at or below MPI_TAG_UB; the standard promises only 32767"};
    }
  }
  const int tag = std::min(tally.memo[0].tag, tally.memo[1].tag);
  return {tag < 0 ? fmt::format("tag {} is negative", tag) : "the tag is out of range",
          "use a tag from 0 to MPI_TAG_UB; only a receive may name MPI_ANY_TAG"};
}

Cause bad_rank(const track::Tally& tally, const char* role) {
  constexpr std::string_view hint = "name a rank of this communicator, or MPI_PROC_NULL for none";
  for (const track::Memo& memo : tally.memo) {
    const int size = memo.communicator ? memo.communicator->peers().size : 0;
    if (size > 0 && (memo.peer < 0 || memo.peer >= size) && memo.peer != MPI_PROC_NULL) {
      return {fmt::format("{} {} is out of range: {} has ranks 0 to {}", role, memo.peer,
                          memo.communicator->name.data(), size - 1),
              hint};
    }
  }
  return {fmt::format("the {} is out of range", role), hint};
}

std::string truncation(std::uint64_t room) {
  return fmt::format("the message was truncated: it is longer than the receive buffer{}",
                     room > 0 ? fmt::format(" of {} bytes", room) : "");
}

// In words of our own, since MPI may not be called while it is ending the job.
std::string class_name(int error_class) {
  const std::pair<int, const char*> names[] = {
      {MPI_ERR_BUFFER, "the buffer is not valid"},
      {MPI_ERR_COUNT, "a count is not valid"},
      {MPI_ERR_TYPE, "a datatype is not valid, or not committed"},
      {MPI_ERR_COMM, "the communicator is not valid"},
      {MPI_ERR_REQUEST, "the request is not valid for this call"},
      {MPI_ERR_OP, "the operation is not valid for this datatype"},
      {MPI_ERR_ARG, "an argument is not valid"},
      {MPI_ERR_IN_STATUS, "one of its requests failed"},
      {MPI_ERR_WIN, "the window is not valid"},
      {MPI_ERR_RMA_SYNC, "the window is not in the right epoch"},
      {MPI_ERR_FILE, "the file is not valid"},
      {MPI_ERR_NO_SUCH_FILE, "there is no such file"},
      {MPI_ERR_FILE_EXISTS, "the file exists"},
      {MPI_ERR_ACCESS, "permission was denied"},
      {MPI_ERR_NO_SPACE, "there is no space left"},
  };
  for (const auto& [known, text] : names) {
    if (known == error_class) return text;
  }
  return fmt::format("MPI gave error class {}", error_class);
}

// Where the call does not tell which request failed: only a receive can be truncated.
std::vector<const track::Request*> suspects(const track::Call& call) {
  std::vector<const track::Request*> found;
  for (std::size_t index = 0; index < call.awaited_count && found.size() < 4; ++index) {
    const track::Request* request = track::Entry(call.awaited.get()[index].request.get()).request();
    if (!request || request->status == state::Status::vacant) continue;
    const bool may_fail = request->active() && request->routine().is(trait::receives);
    const auto same_site = [&](const auto* other) { return other->tally == request->tally; };
    if ((may_fail || call.awaited_count == 1) && std::ranges::none_of(found, same_site)) {
      found.push_back(request);
    }
  }
  return found;
}

void accuse(const track::Call& call, int error_class, const track::Request* failed, bool fatal) {
  const track::Tally& tally = call.site_tally();
  const auto requests = failed ? std::vector{failed} : suspects(call);
  const state::Envelope& received =
      requests.size() == 1 ? requests[0]->envelope : tally.last[tally.sends ? 1 : 0];

  Cause cause{class_name(error_class)};
  if (error_class == MPI_ERR_TAG) cause = bad_tag(tally);
  if (error_class == MPI_ERR_RANK) cause = bad_rank(tally, "rank");
  if (error_class == MPI_ERR_ROOT) cause = bad_rank(tally, "root");
  if (error_class == MPI_ERR_TRUNCATE) cause.text = truncation(received.bytes);
  if (error_class == MPI_ERR_IN_STATUS && !requests.empty()) {
    cause.text =
        requests.size() == 1
            ? "a request failed, most likely because its message was truncated"
            : "one of these receives failed, most likely because its message was truncated";
  }
  Accusation accusation{checks::Check::mpi_error, tally.site,
                        fmt::format("{} failed{}: {}", tally.where().called->name,
                                    fatal ? ", and MPI ended the job" : "", cause.text),
                        cause.hint, fatal ? checks::Severity::error : checks::Severity::warning};
  if (requests.size() == 1) {
    checks::record(std::move(accusation).about(*requests[0]));
    return;
  }
  for (const auto* request : requests) {
    accusation.related.push_back({"created", request->creator().site});
  }
  checks::record(std::move(accusation).about(tally));
}

// A collective that MPI refused took no place in the communicator's order.
void uncount_collective(track::Tally& tally, int error_class) {
  const int refusals[] = {MPI_ERR_BUFFER, MPI_ERR_COUNT, MPI_ERR_TYPE,
                          MPI_ERR_ROOT,   MPI_ERR_OP,    MPI_ERR_ARG};
  track::Communicator* communicator = tally.memo[0].communicator;
  if (!communicator || !tally.where().called->is(trait::collective) ||
      std::ranges::count(refusals, error_class) == 0) {
    return;
  }
  --communicator->collectives.atomic();
  tally.last[0].tag = state::absent;
}

}  // namespace

void call_failed(const track::Call& call, int code, const track::Request* failed) {
  for (const track::Memo& memo : call.site_tally().memo) {
    if (memo.traffic) memo.traffic->inexact = 1;
  }
  int error_class = code;
  real.Error_class(code, &error_class);
  uncount_collective(call.site_tally(), error_class);
  accuse(call, error_class, failed, false);
}

void request_failed_silently(const track::Tally& by, const track::Request& request) {
  checks::record(
      Accusation{checks::Check::mpi_error, by.site,
                 fmt::format("{} returned success but left a request as it was: it failed, most "
                             "likely because its message was truncated",
                             by.where().called->name)}
          .about(request));
}

void call_is_fatal(int error_class) {
  if (track::header->end != state::End::running) return;
  track::update_times();
  track::header->end = state::End::mpi_error;
  if (const track::Call* call = track::this_lane ? track::this_lane->innermost_call() : nullptr) {
    accuse(*call, error_class, nullptr, true);
  }
}

}  // namespace mpireq::mpi
