// Keeps mpireq's own work out of what valgrind and ThreadSanitizer report on the program.
#pragma once

#include <cstdint>

namespace mpireq::runtime {

// Never true in a build that did not find valgrind's headers.
inline bool under_valgrind = false;

// Once, before anything else.
void notice_checkers();

// For this thread. Calls nest.
void mute_valgrind(bool muted);

// A copy that valgrind takes to be set, although the program may never have set the original.
[[gnu::cold]] std::uint64_t copy_as_defined(const std::uint64_t* place);

// For a word of the program's stack, and for a sum over its buffers.
[[gnu::no_sanitize_address]] inline std::uint64_t read_unchecked(const std::uint64_t* place) {
  return under_valgrind ? copy_as_defined(place) : *place;
}

}  // namespace mpireq::runtime
