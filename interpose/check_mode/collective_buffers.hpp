// Which bytes a collective reads and writes on this rank.
#pragma once

#include "interpose/check_mode/request.hpp"
#include "interpose/mpi/collectives.hpp"

namespace mpireq::check_mode {

// Arguments that mean nothing here may hold anything, and are not looked at.
void add_buffers(Request& request, const mpi::Collective& collective);

}  // namespace mpireq::check_mode
