#include "interpose/track/rank.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "interpose/runtime/clock.hpp"
#include "interpose/runtime/coarse_clock.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/runtime/job_name.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/intern_table.hpp"
#include "interpose/track/live_state.hpp"
#include "interpose/track/modules.hpp"
#include "interpose/track/rank_files.hpp"
#include "interpose/track/site_stats.hpp"
#include "report/format/live_state_path.hpp"

namespace mpireq::track {
namespace {

struct Note : state::Note, Interned {};

InternTable<Note, 4> notes;
const runtime::Calibration calibration;
std::uint64_t start_ns = 0;

// The profile covers `covered_ns`, and the time since `covering_from_ns` unless it is paused.
Relaxed<std::uint64_t> covered_ns;
Relaxed<std::uint64_t> covering_from_ns;

}  // namespace

std::uint64_t elapsed_ns() { return runtime::nanoseconds(CLOCK_MONOTONIC) - start_ns; }

void open_rank(const Identity& identity) {
  const runtime::Options& options = runtime::options();
  start_ns = runtime::nanoseconds(CLOCK_MONOTONIC);
  run_start_tick = runtime::ticks();
  const std::uint64_t start_unix_ns = runtime::nanoseconds(CLOCK_REALTIME);
  create_live_state(format::live_state_path(runtime::job_name(), identity.rank, start_unix_ns));
  const std::string host = runtime::host_name();
  const std::string program = program_path();

  header = arena.allocate<state::Header>();
  assign(header->tool_version, MPIREQ_VERSION_STRING);
  assign(header->run, options.run.empty() ? runtime::job_name() : options.run);
  assign(header->job, runtime::job_name());
  assign(header->host, host);
  assign(header->mpi, identity.mpi);
  assign(header->program, program);
  assign(header->name, options.name);
  header->rank = identity.rank;
  header->size = identity.size;
  header->pid = getpid();
  header->thread_level = identity.thread_level;
  header->check_mode = checking = options.check;
  tracing = options.trace;
  samples_calls = !options.exact_times;
  samples_waits = samples_calls && !tracing && runtime::find_coarse_clock();
  header->start_unix_ns = start_unix_ns;
  header->stall_ns = static_cast<std::uint64_t>(options.stall_seconds * 1e9);
  update_times();
  Arena::publish(header);
  create_state_file(identity.rank);
}

std::uint64_t update_times() {
  const std::uint64_t now = elapsed_ns();
  header->ns_per_tick = calibration.ns_per_tick();
  header->elapsed_ns = now;
  header->profiled_ns = covered_ns + (profile_paused ? 0 : runtime::span(covering_from_ns, now));
  return now;
}

void leave_out_of_times(std::uint64_t ticks) {
  const auto ns =
      static_cast<std::uint64_t>(static_cast<double>(ticks) * calibration.ns_per_tick());
  start_ns += std::min(ns, elapsed_ns());
}

void note(std::string_view text) {
  Arena::publish(&notes.intern(runtime::hash(text), [&] {
    auto* made = arena.allocate<Note>();
    assign(made->text, text);
    return made;
  }));
}

void mark_incomplete(std::string_view reason, std::uint8_t unseen) {
  header->incomplete.atomic().fetch_or(unseen, std::memory_order_relaxed);
  note(fmt::format("{}: {} are not reported", reason,
                   unseen == state::unseen::completions
                       ? "leaks and stale handles"
                       : "stale handles, deadlocks, type mismatches and unmatched messages"));
}

void pause_profile_clock(bool paused) {
  if (profile_paused.atomic().exchange(paused) == paused) return;
  const std::uint64_t now = elapsed_ns();
  if (paused) covered_ns += runtime::span(covering_from_ns, now);
  covering_from_ns = now;
}

void restart_profile_clock() {
  covered_ns = 0;
  covering_from_ns = elapsed_ns();
}

}  // namespace mpireq::track
