// A struct for each routine, whose members are its parameters, for the events Before and After.
#pragma once

#include <concepts>

#include "interpose/mpi/invocation.hpp"

namespace mpireq::mpi {

using Ranges = int (*)[3];

// One that this MPI lacks is only declared, so a subscriber names it through one_of.
namespace calls {
#include "calls.inc"
}

template <class Call, class... Calls>
concept one_of = (std::same_as<Call, Calls> || ...);

}  // namespace mpireq::mpi
