// The loads and stores of a program that was built with mpireq::access.
#pragma once

#include "interpose/front/access_interface.hpp"
#include "interpose/track/buffers/footprint.hpp"
#include "interpose/track/sites.hpp"

namespace mpireq::track {

inline constexpr Routine access_routine{format::access_site};

inline constinit front::Accesses* program_accesses = nullptr;

void listen_to_accesses(front::Accesses& accesses);

inline bool sees_accesses() {
  return program_accesses && program_accesses->is_instrumented.load(std::memory_order_relaxed);
}

// Asks to be told of writes to these bytes, and perhaps of reads too; or takes that back. Both need
// `buffer_mutex` held.
void add_interest(const Footprint& bytes, bool in_reads);
void remove_interest(const Footprint& bytes, bool in_reads);

}  // namespace mpireq::track
