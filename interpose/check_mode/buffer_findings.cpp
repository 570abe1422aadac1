#include "interpose/check_mode/buffer_findings.hpp"

#include <fmt/format.h>

#include "interpose/check_mode/request.hpp"
#include "interpose/checks/findings.hpp"

namespace mpireq::check_mode {
namespace {

using checks::Check;
using checks::Diagnostic;

// "the send buffer of MPI_Isend"
std::string describe(const Use& use) {
  return fmt::format("the {} of {}", use.what, use.request->creator->name);
}

void record(Diagnostic diagnostic, const Use& use) {
  // A request may have been completed unseen.
  if (track::misses_completions()) return;
  // The whole buffer speaks for its partitions.
  if (diagnostic.check == "buffer-freed"_check && use.access != Access::keeps &&
      use.request->creator->kind == MPIREQ_KIND_PARTITIONED) {
    return;
  }
  diagnostic.subject = use.request->site;
  diagnostic.envelope = use.request->envelope;
  if (diagnostic.site != diagnostic.subject) {
    diagnostic.related.insert(diagnostic.related.begin(), {"created", diagnostic.subject});
  }
  checks::record(diagnostic);
}

// As when a compiler frees the temporary that it made for an argument.
bool follows_at_once(const state::Site& later, const state::Site& earlier) {
  constexpr std::uint64_t near = 512;  // bytes of code
  return later.depth > 0 && earlier.depth > 0 && later.frames->module == earlier.frames->module &&
         later.frames->offset - earlier.frames->offset < near;
}

// Nothing shows which line did it, so the finding stands where the request was made.
void record_noticed(Check check, const Call& call, const Use& use, std::string message) {
  Diagnostic diagnostic{check, use.request->site, std::move(message)};
  if (call.stats) diagnostic.related.push_back({"noticed", call.stats->site});
  record(std::move(diagnostic), use);
}

}  // namespace

void diagnose_modified(const Call& call, const Use& use) {
  record_noticed("buffer-modified"_check, call, use,
                 describe(use) + " changed while its request was active");
}

void diagnose_returned(const Call& call, const Use& use) {
  record_noticed("buffer-freed"_check, call, use,
                 describe(use) + " lay in a stack frame that ended before its request did");
}

void diagnose_overlap(const Call& call, const Use& use, const Use& earlier) {
  Diagnostic diagnostic{"buffer-overlap"_check, call.stats->site,
                        fmt::format("{} overlaps the {} of an active {}", describe(use),
                                    earlier.what, earlier.request->creator->name)};
  diagnostic.related.push_back({"other", earlier.request->site});
  record(std::move(diagnostic), use);
}

void diagnose_freed(const state::Site& by, const Use& use) {
  // Python's interpreter has no stack that would help.
  Diagnostic diagnostic{"buffer-freed"_check, by.internal ? use.request->site : &by,
                        describe(use) + " was released while its request was active"};
  if (follows_at_once(by, *use.request->site)) {
    diagnostic.hint =
        "keep the buffer until the request completes; in Fortran, an array section is passed as a "
        "temporary copy, so pass a contiguous array";
  }
  record(std::move(diagnostic), use);
}

// Only a warning: the program may have been given the same memory again, and have checked that.
void diagnose_freed_before_start(const Call& call, const Use& use) {
  Diagnostic diagnostic{"buffer-freed"_check, call.stats->site,
                        describe(use) + " was freed before this start of its request"};
  diagnostic.severity = checks::Severity::warning;
  if (!use.freed_by->internal) diagnostic.related.push_back({"freed", use.freed_by});
  record(std::move(diagnostic), use);
}

}  // namespace mpireq::check_mode
