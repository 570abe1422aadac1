// Puts each collective call into its communicator's log, before it goes on to MPI.
#pragma once

#include <string_view>

#include "interpose/mpi/invocation.hpp"
#include "interpose/mpi/objects.hpp"
#include "interpose/track/collective_log.hpp"

namespace mpireq::mpi {

inline track::CollectiveSite::Key key_of(const Collective& call) {
  return {
      handle_bits(call.communicator),
      track::object_generation,
      call.send.count,
      call.receive.count,
      handle_bits(call.send.type),
      handle_bits(call.receive.type),
      handle_bits(call.op),
      call.root.value_or(0),
      static_cast<int>(pointer_class(call.send.buffer) + 4 * pointer_class(call.receive.buffer)) +
          16 * (call.send.buffer == call.receive.buffer)};
}

// A collective that moves data. The communicator is null if it is not known.
void record_collective(track::SiteStats& by, track::Communicator* communicator,
                       const Collective& call);

// Any other collective call on a communicator, a window or a file.
void record_collective(track::SiteStats& by, track::Communicator& communicator);

// For the thread's next call, which must be of this routine: arguments that all members share.
void expect_setting(const Routine& routine, std::string_view text);

// collective_arguments.cpp. All but the site and the routine.
state::CollectiveArguments describe_collective(const Routine& routine, const Collective& call,
                                               const track::Communicator& communicator,
                                               track::CollectiveLog& log);

}  // namespace mpireq::mpi
