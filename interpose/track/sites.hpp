// Call sites: a routine and a stack, each pair recorded once for all threads.
#pragma once

#include <span>
#include <string>

#include "interpose/track/intern_table.hpp"
#include "interpose/track/routine.hpp"
#include "report/format/state_layout.hpp"

namespace mpireq::track {

struct Site : state::Site, Interned {
  const Routine* called = nullptr;
  bool leads_to_python = false;
  mutable std::atomic_flag spin_announced;
  mutable std::uint64_t watch_turns = 0;  // of its buffers; `buffer_mutex` guards it
};

// Past a limit on the number of sites, a new stack is cut down to its innermost frames. A C stack
// that `leads_to_python` stands for many Python ones, and is no site to show.
const Site& intern_site(const Routine& routine, std::span<const state::Frame> frames,
                        bool truncated, bool leads_to_python = false);

// For a line printed while the job runs: "app+0x1234". Only the viewer reads DWARF.
std::string locate(const state::Site& site);

}  // namespace mpireq::track
