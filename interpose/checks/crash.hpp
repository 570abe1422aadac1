// crash: a fatal signal, a Fortran runtime error or an uncaught Python exception ends a rank.
#pragma once

#include "interpose/runtime/mpi_libraries.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/track/findings.hpp"
#include "interpose/track/rank_files.hpp"
#include "interpose/track/watchdog.hpp"

namespace mpireq::checks::crash {

inline constexpr Routine crash_routine{format::crash_site};

// Past the frames of a routine that has no wrapper, and of the system's libraries that it called.
inline auto caller_of_mpi(std::span<const state::Frame> frames) {
  auto caller = frames.begin();
  for (auto frame = frames.begin(); frame != frames.end() && frame->module; ++frame) {
    const std::string_view path = frame->module->path.data();
    const std::string_view name = path.substr(path.rfind('/') + 1);
    if (owner(*frame) != Owner::program) {
      caller = frame + 1;
    } else if (!name.starts_with("libc.") &&
               !runtime::begins_with_any(name, runtime::transport_files)) {
      break;
    }
  }
  return caller;
}

inline const state::Site& site_of(const event::Crashed& crash) {
  if (crash.call) return *crash.call->site_stats().site;
  constexpr std::size_t library_frames = 16;  // that may lie above the user's line
  const std::span frames(caller_of_mpi(crash.frames), crash.frames.end());
  const std::size_t depth =
      std::min(frames.size(), runtime::options().stack_depth + library_frames);
  return intern_site(crash_routine, frames.first(depth), crash.truncated || depth < frames.size());
}

struct Subscriber : AtLevel<Level::always> {
  static inline state::Finding* recorded = nullptr;

  static void on(const event::Crashed& crash) {
    if (header->crash[0] != '\0') return;
    header->crash_ns = update_times();
    header->crash_signal = crash.signal;
    assign(header->crash, crash.cause);
    const std::string what = format::crash_phrase(crash.cause, crash.signal != 0) + crash.detail;
    // One fault is one finding: MPI's answer to a misuse is told there.
    if (state::Finding* misuse =
            crash.call ? misuse_in(crash.call->site_stats()) : current_call.misuse) {
      misuse->severity = Severity::error;
      assign(misuse->mpi_error, "within this call, the rank then " + what);
    } else if (crash.call) {
      recorded = record(Diagnostic{
          "crash"_check, &site_of(crash),
          fmt::format("inside {}, the rank {}", crash.call->routine().name, what),
          "check this call's buffers, counts and handles, and those of the requests in progress"}
                            .about(crash.call->site_stats()));
    } else {
      recorded = record({"crash"_check, &site_of(crash), "the rank " + what, crash.hint});
    }
    save_state_now();
    say_unsaved_findings();
  }

  static void on(const event::CrashSurvived& /*unused*/) {
    if (recorded) std::exchange(recorded, nullptr)->count = 0;
    header->crash = {};
    header->crash_signal = 0;
    header->crash_ns = 0;
    save_state_now();
  }
};

}  // namespace mpireq::checks::crash
