// Enters and ends requests as the wrappers do, for handle values that a test chooses.
#pragma once

#include <unistd.h>

#include <span>

#include "interpose/track/request_lifecycle.hpp"

namespace mpireq::track {

inline constexpr std::uint64_t null_handle = 0;

inline void make_state() {
  if (header) return;
  header = Arena::publish(arena.allocate<state::Header>());
  header->pid = getpid();
  header->size = 1;
  header->ns_per_tick = 1;
}

// The calling thread's, for a site that `line` tells from others.
inline SiteStats& stats_at_line(std::uint64_t line) {
  static constexpr Routine routine{"MPI_Irecv", MPIREQ_KIND_IRECV, state::trait::receives};
  const state::Frame frame{nullptr, line};
  return current_thread_state().stats_of(intern_site(routine, {&frame, 1}, false));
}

// `mark` goes where a tag would.
inline void create(SiteStats& stats, std::uint64_t handle, int mark) {
  stats.last[0].tag = mark;
  auto& slot = handle_table.slot(handle, stats.page_hint);
  make_room(*stats.thread, stats);
  enter_own(*stats.thread, stats, handle, slot, state::Status::active);
}

// Returns false if one of them is not live.
inline bool take_in(RequestArrayCache& cache, std::span<const std::uint64_t> handles) {
  if (!cache.is_prepared(handles.size())) cache.prepare(handles.size(), null_handle);
  return cache.take_in(handles.data(), handles.size(), null_handle);
}

inline void complete(RequestArrayCache& cache, std::size_t index) {
  Request& request = *cache[index].request();
  count_completion(this_thread_state->stats_of(request), 0, 0);
  cache.rows<std::uint64_t>().clear(index, null_handle);
  retire(*this_thread_state, request);
}

}  // namespace mpireq::track
