// Typed MPI requests, waits over ranges of them, and typed sends and receives. C++20.
// See docs/cpp-requests.md.
#ifndef MPIREQ_REQUEST_HPP
#define MPIREQ_REQUEST_HPP

#include "request/adopt.hpp"           // IWYU pragma: export
#include "request/one_shot.hpp"        // IWYU pragma: export
#include "request/persistent.hpp"      // IWYU pragma: export
#include "request/point_to_point.hpp"  // IWYU pragma: export
#include "request/wait.hpp"            // IWYU pragma: export

#endif
