// Whose call it is, the program's or MPI's own, and at which frame its site begins.
#pragma once

#include <cstdint>
#include <string_view>

#include "interpose/track/modules.hpp"
#include "interpose/track/routine.hpp"

namespace mpireq::track {

// The return address of this thread's last call by a PMPI_ name.
inline std::uintptr_t (*profiling_caller)() = [] { return std::uintptr_t{0}; };

// Another tool has this routine, and passes the program's calls on. Before any call is tracked.
void add_tool_wrapper(std::string_view routine, const runtime::Image& tool, const void* definition);

// Is shown a stack's frames from the innermost, until one is the first of the site. If that one is
// MPI's, so is the call.
class SiteStart {
 public:
  SiteStart(const Routine& routine, Caller caller) : routine_(routine), caller_(caller) {}
  bool is_at(std::uintptr_t address, Owner owner);

 private:
  const Routine& routine_;
  Caller caller_;
  bool programs_call_ = false;
  bool passed_tool_ = false;
  std::uintptr_t left_tool_ = 0;  // the start of the one whose wrapper has been passed
};

}  // namespace mpireq::track
