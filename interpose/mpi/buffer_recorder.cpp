#include "interpose/mpi/subscribers.hpp"
#include "interpose/track/buffers/heap_blocks.hpp"
#include "interpose/track/buffers/one_sided.hpp"

namespace mpireq::mpi {
namespace {

// Null unless the call's request is active and has that partition.
track::Use* partition_of(const track::Call& call, int number) {
  track::Details* details = call.awaited_details(0);
  return details && details->active ? state_of<track::Buffers>(*details).partition(number)
                                    : nullptr;
}

}  // namespace

void BufferRecorder::before_window_call(const event::Posting<Operation>& posting) {
  const auto& [call, details, arguments] = posting;
  if (!details.creator->is(trait::flushes)) return;
  track::window_completed(call, handle_bits(*arguments.window), arguments.target);
  track::complete_one_sided(&call, handle_bits(*arguments.window), arguments.target);
}

void BufferRecorder::on(const event::Posted<Operation>& posted) {
  const auto& [call, details, arguments, result] = posted;
  if (!arguments.window || !details.creator->is(trait::sends | trait::receives)) return;
  const std::uint64_t window = handle_bits(*arguments.window);
  if (details.creator->kind == MPIREQ_KIND_RMA) {
    state_of<State>(details).posted_on_window(window, *arguments.target);
  } else if (result == MPI_SUCCESS && arguments.target != MPI_PROC_NULL &&
             !track::current_call.misuse && !track::misses_completions()) {
    track::add_one_sided(call, details, window, *arguments.target,
                         [&](State& buffers) { add_buffers(buffers, posted.arguments); });
  }
}

void BufferRecorder::on(const event::Before<calls::Win_free>& call) {
  if (call.win) track::complete_one_sided(nullptr, handle_bits(*call.win), std::nullopt);
}

void BufferRecorder::on(const event::After<calls::Alloc_mem>& call) {
  if (!may_check() || call.size <= 0) return;
  const state::Site& site = track::current_site();
  track::add_mpi_block(*static_cast<void**>(call.baseptr), call.size, site);
}

void BufferRecorder::on(const event::Before<calls::Free_mem>& call) {
  const auto size = static_cast<std::int64_t>(track::remove_mpi_block(call.base));
  const auto begin = reinterpret_cast<std::intptr_t>(call.base);
  const track::Release release{begin, begin + size, true};
  if (size == 0 || !track::is_in_use(release)) return;
  track::memory_released(release, may_check() ? &track::current_site() : nullptr);
}

void BufferRecorder::on(const event::Passing<Requests>& passing) {
  const track::Call& call = passing.call;
  const Routine& routine = call.routine();
  if (routine.action == Action::make_ready) {
    passing.arguments.each_range([&](int number, int last) {
      for (; number <= last && partition_of(call, number); ++number) {
        track::watch_partition(call, *partition_of(call, number));
      }
    });
  }
  if (routine.action != Action::none && routine.action != Action::start) return;
  track::check_frames(call);
  if (routine.action != Action::none || !track::has_marked_frames()) return;
  for (std::size_t index = 0; index < call.awaited_count; ++index) {
    call.prefetch_after(index);
    track::Details* details = call.awaited_details(index);
    if (details && details->active) state_of<State>(*details).check_frames(call);
  }
}

void BufferRecorder::on(const event::Passed<Requests>& passed) {
  if (passed.call.routine().action != Action::ask_arrived || !*passed.arguments.flag) return;
  if (auto* use = partition_of(passed.call, passed.arguments.first)) track::release_partition(*use);
}

}  // namespace mpireq::mpi
