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
  // When a thread takes this memory over.
  void attach();

  // The stack that came this way last, if it is the current one.
  const KnownStack* recent(const Routine& routine, Caller caller) const {
    const KnownStack* stack = recent_[place(caller)];
    const bool fits =
        usually(stack) && stack->entered_by(routine, caller) && stack->is_current(caller);
    return fits ? stack : nullptr;
  }
  // From any thread, when a library has been unloaded. The owner's next search forgets the rest.
  void forget_recent();

  // Any remembered stack that is the current one. If there is none, remember() must follow.
  Tally* search(const Routine& routine, Caller caller);
  void remember(const Routine& routine, Caller caller, std::span<const StackWord> words,
                Tally& tally);

  ModuleCache modules;

 private:
  static constexpr std::size_t recent_size = 1024;
  static constexpr std::size_t most_stacks = 32'768;

  static std::size_t place(Caller caller) {
    return (caller.return_address ^ caller.frame / 16) % recent_size;
  }
  void note_recent(const KnownStack& stack);
  void forget();

  std::array<Relaxed<const KnownStack*>, recent_size> recent_{};
  std::unordered_map<std::uint64_t, const KnownStack*> stacks_;
  std::pmr::monotonic_buffer_resource blocks_;
  std::uint64_t vacancy_ = 0;  // the key at which the last search ended
  std::uint32_t generation_ = 0;
  std::uintptr_t bottom_ = 0, top_ = 0;  // of the thread's own stack
};

}  // namespace mpireq::track
