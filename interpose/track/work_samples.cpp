#include "interpose/track/work_samples.hpp"

#include <algorithm>

#include "interpose/runtime/mpi_libraries.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/track/buffers/accesses.hpp"
#include "interpose/track/event_log.hpp"
#include "interpose/track/unwind.hpp"

namespace mpireq::track {
namespace {

// Not a round number, so that it does not fall in step with the program.
constexpr PerfSampler::Trigger sampling{
    .period_ns = 9'700'000, .stack_bytes = 16'384, .ring_bytes = 262'144};
constexpr std::size_t most_samples = 2048;

// When they are all in use, every second one goes, and from then on half as many are kept.
std::span<state::Sample> samples;
std::size_t sample_count = 0;
std::uint64_t samples_seen = 0;

}  // namespace

void WorkSamples::add(const ThreadSnapshot& snapshot, std::int64_t thread, std::uint64_t tick) {
  if (samples.empty()) {
    samples = {Arena::publish(arena.allocate<state::Sample>(most_samples)), most_samples};
    event_log->sample_ns = sampling.period_ns;
  }
  if (is_of_mpi(modules_.frame(snapshot.instruction()))) return;
  if (++samples_seen % (event_log->sample_ns / sampling.period_ns) != 0) return;
  const Unwound stack = unwind_from(snapshot.registers, {snapshot.stack_pointer(), snapshot.stack},
                                    runtime::options().stack_depth, modules_);
  if (stack.frames.empty() || std::ranges::any_of(stack.frames, is_of_mpi)) return;
  if (sample_count == most_samples) {
    for (sample_count = 0; 2 * sample_count < most_samples; ++sample_count) {
      samples[sample_count] = samples[2 * sample_count];
    }
    std::ranges::fill(samples.subspan(sample_count), state::Sample{});
    event_log->sample_ns = 2 * event_log->sample_ns;
  }
  samples[sample_count++] = {&intern_site(access_routine, stack.frames, stack.truncated), tick,
                             thread};
}

void WorkSamples::step() {
  if (!tracing || !logging || is_refused_ || !runtime::options().stacks) return;
  modules_.clear();  // A library may have been unloaded.
  const auto [tick, now_ns] = runtime::read_clocks(CLOCK_MONOTONIC_RAW);
  for (const ThreadState* thread = all_threads(); thread; thread = thread->next) {
    auto& [id, sampler] = threads_[thread];
    while (const auto snapshot = sampler ? sampler->next() : std::nullopt) {
      const auto age_ns = static_cast<double>(runtime::span(snapshot->time_ns, now_ns));
      const auto age = static_cast<std::uint64_t>(age_ns / header->ns_per_tick);
      add(*snapshot, std::max(thread->log_number - 1, 0),
          runtime::span(log_start_tick + age, tick));
    }
    const auto current = static_cast<pid_t>(thread->id);
    if (std::exchange(id, current) == current) continue;
    sampler.reset();
    const auto status = id != 0 ? thread_status(id) : std::nullopt;
    if (!status) continue;
    // A seccomp filter may end the process for a call that it does not allow.
    if (!status->filtered && !sampler.emplace(id, sampling).refused()) continue;
    const bool has_ended = sampler && sampler->error() == ESRCH;
    sampler.reset();
    if (has_ended) continue;
    is_refused_ = true;
    return note("perf events are not allowed here, so the causes of waits name no function");
  }
}

}  // namespace mpireq::track
