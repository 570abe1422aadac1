// The subscribers that keep the tracker's own records.
#pragma once

#include "interpose/mpi/calls.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/track/buffers/buffers.hpp"
#include "interpose/track/buffers/watchpoints.hpp"
#include "interpose/track/events.hpp"

namespace mpireq::mpi {

// Names and datatypes.
struct ObjectRecorder : AtLevel<Level::always> {
  static void on(const event::After<calls::Comm_set_name>& call);
  static void on(const event::After<calls::Win_set_name>& call);
  static void on(const event::After<calls::Type_set_name>& call) { learn_datatype(call.datatype); }
  static void on(const event::After<calls::Type_commit>& call) {
    learn_datatype(*call.datatype).uncommitted = false;
  }
  static void on(const event::After<calls::Type_dup>& call) {
    const track::DatatypeHandle* old =
        track::handle_registry.find<track::DatatypeHandle>(handle_bits(call.oldtype));
    learn_datatype(*call.newtype).uncommitted = old && old->uncommitted;
  }
  static void on(const event::After<calls::File_get_view>& call) {
    for (const MPI_Datatype* type : {call.etype, call.filetype}) learn_datatype(*type);
  }
  template <one_of<calls::Type_get_contents, calls::Type_get_contents_c> Call>
  static void on(const event::After<Call>& call) {
    std::for_each_n(call.array_of_datatypes, envelope_of(call.datatype).types, [](auto type) {
      handle_made(Role::datatype, handle_bits(type), Call::routine);
      learn_datatype(type);
    });
  }

  // Before the call: afterwards another thread may have the same handle for a new type.
  static void on(const event::Before<calls::Type_free>& call) {
    if (call.datatype) track::release_datatype(handle_bits(*call.datatype));
  }
};

// MPI_Pcontrol: lifecycle.cpp.
struct ProfileControl : AtLevel<Level::always> {
  static void on(const event::Before<calls::Pcontrol>& call);
  // Of the thread's latest call; any word, if it had none.
  static inline constinit thread_local const void* second_argument = nullptr;
};

// Which bytes each operation uses: buffer_arguments.cpp.
void add_buffers(track::Buffers& buffers, const Message& message);
void add_buffers(track::Buffers& buffers, const Collective& collective);
void add_buffers(track::Buffers& buffers, const Operation& operation);

// Where those bytes lie, for buffer-size and buffer-type.
void check_bounds(const track::Call& call, const Routine& routine, const Message& message);
void check_bounds(const track::Call& call, const Routine& routine, const Collective& collective);
void check_bounds(const track::Call& call, const Routine& routine, const Operation& operation);

// Follows those bytes: buffer_recorder.cpp.
struct BufferRecorder : AtLevel<Level::check> {
  using State = track::Buffers;

  template <class Arguments>
  static void on(const event::Posting<Arguments>& posting) {
    const Routine& routine = *posting.details.creator;
    State& buffers = state_of<State>(posting.details);
    buffers.operation = &posting.details;
    track::check_frames(posting.call);
    if constexpr (requires { check_bounds(posting.call, routine, posting.arguments); }) {
      const bool is_outermost = &posting.call == track::this_thread_state->first_call;
      if (is_outermost && !track::current_call.misuse)
        check_bounds(posting.call, routine, posting.arguments);
    }
    if constexpr (std::same_as<Arguments, Operation>) {
      if (posting.arguments.window && routine.kind == 0) return before_window_call(posting);
    }
    // A blocking call matters only to the requests that there are.
    if (track::misses_completions() || (routine.kind == 0 && !track::any_memory_in_use())) return;
    if constexpr (requires { add_buffers(buffers, posting.arguments); }) {
      add_buffers(buffers, posting.arguments);
    }
    routine.persistent() ? buffers.keep(posting.call)
                         : buffers.watch(posting.call, routine.kind != 0);
  }
  // Null unless the call is the thread's outermost, and it has any.
  static track::Watchpoints* watchpoints_around(const track::Call& call) {
    const track::ThreadState& thread = *call.thread;
    const bool has_any = thread.watchpoints && !thread.watchpoints->is_idle();
    return unlikely(has_any) && &call == thread.first_call ? thread.watchpoints : nullptr;
  }
  static void on(const event::EnteringMpi& entering) {
    track::Watchpoints* watchpoints = watchpoints_around(entering.call);
    if (!watchpoints) return;
    watchpoints->report_hits(entering.call);
    watchpoints->stop_watching_reads(entering.call);
  }
  static void on(const event::LeavingMpi& leaving) {
    if (track::Watchpoints* watchpoints = watchpoints_around(leaving.call)) watchpoints->resume();
  }

  static void before_window_call(const event::Posting<Operation>& posting);
  static void on(const event::MpiStarted& /*unused*/) { track::hook_new_files(); }
  static void on(const event::After<calls::Alloc_mem>& call);
  static void on(const event::Before<calls::Free_mem>& call);
  static void on(const event::Before<calls::Win_free>& call);
  static void on(const event::Posted<Operation>& posted);
  static void on(const event::Passing<Requests>& passing);
  static void on(const event::Passed<Requests>& passed);
  static void on(const event::Starting& start) {
    state_of<State>(start.details).watch(start.call, true);
  }
  static void on(const event::Ended& ended) {
    state_of<State>(ended.details).release(ended.call, ended.ending == event::Ending::completed);
  }
  static void on(const event::Abandoned& event) { state_of<State>(event.details).forget(); }
  static void on(const event::Discarded& event) { state_of<State>(event.details).forget(); }
};

}  // namespace mpireq::mpi
