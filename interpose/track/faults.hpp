// A fault inside the tool prints one line, and lets the job run on untracked.
#pragma once

#include <exception>

#include "report/format/relaxed.hpp"

namespace mpireq::track {

void give_up(const std::exception& error) noexcept;  // the back end defines it
inline constinit Relaxed<bool> gave_up;

// Only the tool's own code is guarded: an exception from one of the program's callbacks, or the
// unwinding of a cancelled thread, passes through.
template <class Work>
void guarded(Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    give_up(error);
  }
}

}  // namespace mpireq::track
