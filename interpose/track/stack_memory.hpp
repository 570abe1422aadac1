// One thread's remembered stacks: a whole stack for the price of comparing its return addresses.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

#include "interpose/track/known_stack.hpp"
#include "interpose/track/modules.hpp"

namespace mpireq::track {

// Stacks that reach MPI by one return address at one depth form a tree: the first word that differs
// from one stack, with the value found there, leads to the next stack to try. So a helper with a
// thousand callers costs two lookups, not a thousand comparisons.
class StackMemory {
 public:
  // For one caller, each has a place of its own among the recent stacks. So there the caller alone
  // tells the routine, even that of a call through a pointer.
  static constexpr std::size_t most_routines = 1024;

  StackMemory() { forget_recent(); }

  // When a thread takes this memory over.
  void attach();

  // Of the stack that came this way last, if it is the current one.
  SiteStats* recent(const Routine& routine, Caller caller) const {
    const KnownStack* stack = recent_[place(routine, caller)];
    if (!stack->entered_by(caller) || !stack->is_current(caller)) return nullptr;
    return &stack->stats();
  }
  // From any thread, when a library has been unloaded. The owner's next search forgets the rest.
  void forget_recent();

  // Any remembered stack that is the current one. If there is none, remember() must follow.
  SiteStats* search(const Routine& routine, Caller caller);
  void remember(const Routine& routine, Caller caller, std::span<const StackWord> words,
                SiteStats& stats);

  // The end of the thread's own stack, if `frame` lies on that. Otherwise 0.
  std::uintptr_t top_above(std::uintptr_t frame) const {
    return frame >= bottom_ && frame < top_ ? top_ : 0;
  }

  ModuleCache modules;

 private:
  static constexpr std::size_t most_stacks = 32'768;
  static constexpr std::size_t stacks_in_cache = 4096;  // with more, each call would miss it

  static std::size_t place(const Routine& routine, Caller caller) {
    // A recursion's frames fill a row of places. The odd factor keeps the rows of routines apart.
    return (caller.return_address + routine.number * 391U + caller.frame / 16) % most_routines;
  }
  void note_recent(const KnownStack& stack);
  void forget();

  std::array<Relaxed<const KnownStack*>, most_routines> recent_;
  std::unordered_map<std::uint64_t, const KnownStack*> stacks_;
  std::pmr::monotonic_buffer_resource blocks_;
  std::uint64_t vacancy_ = 0;  // the key at which the last search ended
  std::uint32_t generation_ = 0;
  std::uintptr_t bottom_ = 0, top_ = 0;  // of the thread's own stack
};

}  // namespace mpireq::track
