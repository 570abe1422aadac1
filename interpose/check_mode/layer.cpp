#include "interpose/check_mode/layer.hpp"

#include <cstring>

#include "interpose/check_mode/identity.hpp"
#include "interpose/check_mode/message_hooks.hpp"

namespace mpireq::check_mode {

Call::Call(const Routine& called) : routine(called) {
  track::Call* innermost = nullptr;
  int depth = 0;
  for (track::Call* call = track::this_thread_state ? track::this_thread_state->first_call
                                                    : nullptr;
       call; call = call->next()) {
    if (call->busy == 0) break;
    innermost = call;
    depth += call->under_way() ? 1 : 0;
  }
  if (!innermost || !innermost->under_way() || mpi::gave_up) return;
  // The tracker makes calls of its own from within a wrapper.
  track::SiteStats& by = innermost->site_stats();
  const char* name = by.where().called->name;
  if (!by.counted || (name != called.name && std::strcmp(name, called.name) != 0)) return;
  stats = &by;
  outermost = depth == 1;
  frame = innermost->frame();
  outputs = &innermost->outputs;
}

void install(const front::Front& front) {
  library = mpi::real;
  for (const Entry& entry : entries) {
    if (!*entry.real) continue;
    *entry.real = entry.wrapper;
    mpi::never_route_past(entry.real);
  }
  start_identity(front);
  open_message_log();
}

}  // namespace mpireq::check_mode
