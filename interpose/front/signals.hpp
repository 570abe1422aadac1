// Sees each fatal signal first, and then lets it take the course that it would have taken.
#pragma once

#include "interpose/front/signal_interface.hpp"

namespace mpireq::front {

extern const Signals signals;

}  // namespace mpireq::front
