// buffer-access, buffer-modified, buffer-overlap and buffer-freed: what happens to the memory of
// active requests.
#pragma once

#include "interpose/track/buffers/buffers.hpp"
#include "interpose/track/buffers/contents.hpp"
#include "interpose/track/findings.hpp"

namespace mpireq::checks::buffers {

// MPI_Put and its like have no request to wait for.
inline bool awaits_synchronisation(const Use& use) {
  return use.operation->creator->kind == 0 && !use.operation->creator->is(trait::blocks);
}

inline std::string while_in_use(const Use& use, const char* what_happened) {
  return fmt::format("{} {}", what_happened,
                     awaits_synchronisation(use) ? "before the operation was completed"
                                                 : "while its request was active");
}

// The message follows "the send buffer of MPI_Isend".
inline void report(const Use& use, Diagnostic diagnostic) {
  const Details& operation = *use.operation;
  // A request may have been completed unseen.
  if (misses_completions()) return;
  // The whole buffer speaks for its partitions.
  if (diagnostic.check == "buffer-freed"_check && use.access != Access::keeps &&
      operation.creator->kind == MPIREQ_KIND_PARTITIONED) {
    return;
  }
  if (awaits_synchronisation(use) && diagnostic.check != "buffer-overlap"_check) {
    diagnostic.hint = "leave the buffer alone until a flush or the end of the epoch";
  }
  diagnostic.message.insert(0, fmt::format("the {} of {} ", use.what, operation.creator->name));
  diagnostic = Diagnostic(std::move(diagnostic).about(*operation.site, operation.envelope));
  if (diagnostic.site == operation.site) diagnostic.related.erase(diagnostic.related.begin());
  record(diagnostic);
}

// Nothing shows which line did it, so the finding is placed where the request was made.
inline void report_noticed(Check check, const Call& call, const Use& use, std::string message) {
  Diagnostic diagnostic{check, use.operation->site, std::move(message)};
  diagnostic.related = {{"noticed", call.site_stats().site}};
  report(use, std::move(diagnostic));
}

// As when a compiler frees the temporary that it made for an argument.
inline bool follows_at_once(const state::Site& later, const state::Site& earlier) {
  constexpr std::uint64_t near = 512;  // bytes of code
  return later.depth > 0 && earlier.depth > 0 && later.frames->module == earlier.frames->module &&
         later.frames->offset - earlier.frames->offset < near;
}

// Programs that need no result let several atomic operations write it to one variable.
inline bool fetches_result(const Use& use) {
  return awaits_synchronisation(use) && use.access == Access::writes &&
         use.operation->creator->is(trait::sends);
}

struct Subscriber : AtLevel<Level::check> {
  static void on(const event::BufferActivated& activated) {
    Use& use = activated.use;
    use.sum = use.access == Access::reads ? checksum(use.bytes) : 0;
  }

  static void on(const event::BufferCompleted& completed) {
    const auto& [call, use] = completed;
    const std::uint64_t now = use.sum != 0 ? checksum(use.bytes) : 0;
    if (now == 0 || now == use.sum) return;
    report_noticed("buffer-modified"_check, call, use, while_in_use(use, "changed"));
  }

  static void on(const event::BufferAccessed& accessed) {
    const auto& [by, use, how] = accessed;
    report(use,
           {"buffer-access"_check, &by, while_in_use(use, fmt::format("was {}", how).c_str())});
  }

  static void on(const event::BufferUsed& used) {
    const Use* other = find_conflict(used.call, used.use);
    if (!other) return;
    Diagnostic diagnostic{"buffer-overlap"_check, used.call.site_stats().site,
                          fmt::format("overlaps the {} of an active {}", other->what,
                                      other->operation->creator->name)};
    diagnostic.related = {{"other", other->operation->site}};
    if (fetches_result(used.use) && fetches_result(*other)) diagnostic.severity = Severity::warning;
    report(used.use, std::move(diagnostic));
  }

  static void on(const event::BufferReleased& released) {
    const auto& [by, use] = released;
    // Python's interpreter has no stack that would help.
    report(use, {"buffer-freed"_check, by.internal ? use.operation->site : &by,
                 while_in_use(use, "was released"),
                 follows_at_once(by, *use.operation->site)
                     ? "keep the buffer until the request completes; in Fortran, an array section "
                       "is passed as a temporary copy, so pass a contiguous array"
                     : ""});
  }

  static void on(const event::BufferGone& gone) {
    const auto& [call, use] = gone;
    if (!use.freed_by) {
      return report_noticed(
          "buffer-freed"_check, call, use,
          awaits_synchronisation(use)
              ? while_in_use(use, "was on the stack of a function that returned")
              : "was on the stack of a function that returned before its request ended");
    }
    // Only a warning: the program may have been given the same memory again, and have checked that.
    Diagnostic diagnostic{"buffer-freed"_check, call.site_stats().site,
                          "was freed before this start of its request", "", Severity::warning};
    if (!use.freed_by->internal) diagnostic.related = {{"freed", use.freed_by}};
    report(use, std::move(diagnostic));
  }
};

}  // namespace mpireq::checks::buffers
