// Follows the windows that the program makes, and finds the one that a call is on.
#pragma once

#include <numeric>
#include <vector>

#include "interpose/mpi/calls.hpp"
#include "interpose/mpi/invocation.hpp"
#include "interpose/track/windows.hpp"

namespace mpireq::event {

// After Entering: the program's outermost call is a one-sided access, with a real target and no
// error so far. A warning must hide no error, so its other arguments may be invalid.
struct Accessing {
  SiteStats& by;
  const mpi::Operation& access;
  track::Window& window;
  int target;
};

}  // namespace mpireq::event

namespace mpireq::mpi {

// Null if it is not known.
inline track::Window* find_window(MPI_Win handle) {
  const auto* object = track::find_communicator(state::Object::window, track::handle_bits(handle));
  return object ? object->window : nullptr;
}

// The ranks that a group's members have in a window; none if it may be invalid. These calls are
// local.
inline std::vector<int> ranks_in(MPI_Win window, MPI_Group group) {
  int size = 0;
  if (is_valid_group(group)) direct.Group_size(group, &size);
  if (size == 0) return {};
  std::vector<int> members(size);
  std::vector<int> ranks(size, MPI_UNDEFINED);
  std::iota(members.begin(), members.end(), 0);
  MPI_Group whole = MPI_GROUP_NULL;
  direct.Win_get_group(window, &whole);
  direct.Group_translate_ranks(group, size, members.data(), whole, ranks.data());
  direct.Group_free(&whole);
  return ranks;
}

inline bool call_has_error() {
  const state::Finding* misuse = track::current_call.misuse;
  return unlikely(misuse) && misuse->severity == track::Severity::error;
}

// The window, if the call is one for event::Accessing.
inline track::Window* accessed_window(const track::SiteStats& by, const Operation& arguments) {
  const track::Communicator* object = by.cached[0].communicator;
  if (!arguments.target_displacement || !object || !object->window) return nullptr;
  if (!WrappedCall::is_innermost || !track::current_call.routine || call_has_error()) {
    return nullptr;
  }
  const int target = arguments.target.value_or(-1);
  return target >= 0 && target < object->window->ranks ? object->window : nullptr;
}

struct WindowRecorder : AtLevel<Level::always> {
  static void made(MPI_Win handle, std::int64_t size, std::int64_t unit, bool dynamic) {
    auto* object = track::find_communicator(state::Object::window, track::handle_bits(handle));
    if (object && !object->window) track::register_window(*object, size, unit, dynamic);
  }

  template <one_of<calls::Win_create, calls::Win_create_c, calls::Win_allocate,
                   calls::Win_allocate_c, calls::Win_allocate_shared, calls::Win_allocate_shared_c>
                Call>
  static void on(const event::After<Call>& call) {
    made(*call.win, call.size, call.disp_unit, false);
  }

  static void on(const event::After<calls::Win_create_dynamic>& call) {
    made(*call.win, 0, 1, true);
  }

  static void on(const event::Before<calls::Win_attach>& call) {
    track::Window* window = find_window(call.win);
    if (window) attach_memory(*window, static_cast<std::int64_t>(word(call.base)), call.size);
  }
};

}  // namespace mpireq::mpi
