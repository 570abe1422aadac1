#include "interpose/mpi/subscribers.hpp"

namespace mpireq::mpi {
namespace {

// Null unless the call's request is active and has that partition.
track::Use* partition_of(const track::Call& call, int number) {
  track::Details* details = call.awaited_details(0);
  return details && details->active ? state_of<track::Buffers>(*details).partition(number)
                                    : nullptr;
}

}  // namespace

void BufferRecorder::on(const event::Posted<Operation>& posted) {
  const auto& [call, details, arguments, result] = posted;
  if (details.creator->kind == MPIREQ_KIND_RMA) {
    state_of<State>(details).posted_on_window(handle_bits(*arguments.window), *arguments.target);
  } else if (details.creator->is(trait::flushes)) {
    track::window_completed(call, handle_bits(*arguments.window), arguments.target);
  }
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
  for (std::size_t index = 0; routine.action == Action::none && index < call.awaited_count;
       ++index) {
    track::Details* details = call.awaited_details(index);
    if (details && details->active) state_of<State>(*details).check_frames(call);
  }
}

void BufferRecorder::on(const event::Passed<Requests>& passed) {
  if (passed.call.routine().action != Action::ask_arrived || !*passed.arguments.flag) return;
  if (auto* use = partition_of(passed.call, passed.arguments.first)) track::release_partition(*use);
}

}  // namespace mpireq::mpi
