// Enters and ends requests as the wrappers do, for handle values that a test chooses.
#pragma once

#include <unistd.h>

#include <span>

#include "interpose/track/ledger.hpp"

namespace mpireq::track {

inline constexpr std::uint64_t null_handle = 0;

inline void open_books() {
  if (header) return;
  header = Arena::publish(arena.allocate<state::Header>());
  header->pid = getpid();
  header->size = 1;
  header->ns_per_tick = 1;
}

// The calling thread's, for a site that `line` tells from others.
inline Tally& tally_at_line(std::uint64_t line) {
  static constexpr Routine routine{"MPI_Irecv", MPIREQ_KIND_IRECV, state::trait::receives};
  const state::Frame frame{nullptr, line};
  return current_lane().tally_of(intern_site(routine, {&frame, 1}, false));
}

// `mark` goes where a tag would.
inline void create(Tally& tally, std::uint64_t handle, int mark) {
  tally.last[0].tag = mark;
  auto& slot = handle_table.slot(handle, tally.bookmark);
  make_room(*tally.lane, tally);
  enter_own(*tally.lane, tally, handle, slot, state::Status::active);
}

// Returns false if one of them is not live.
inline bool take_in(Watch& watch, std::span<const std::uint64_t> handles) {
  if (!watch.is_prepared(handles.size())) watch.prepare(handles.size(), null_handle);
  return watch.take_in(handles.data(), handles.size(), null_handle);
}

inline void complete(Watch& watch, std::size_t index) {
  Request& request = *watch[index].request();
  count_completion(this_lane->tally_of(request), 0, 0);
  watch.rows<std::uint64_t>().clear(index, null_handle);
  retire(*this_lane, request);
}

}  // namespace mpireq::track
