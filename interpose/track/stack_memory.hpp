// One thread's remembered stacks: a whole stack for the price of comparing its return addresses.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "interpose/runtime/hash.hpp"
#include "interpose/track/modules.hpp"
#include "interpose/track/routine.hpp"
#include "interpose/track/unwind.hpp"

namespace mpireq::track {

struct Tally;

// Stacks that reach MPI by one return address at one depth form a tree: the first word that differs
// from one stack, with the value found there, leads to the next stack to try. So a helper with a
// thousand callers costs two lookups, not a thousand comparisons.
class StackMemory {
 public:
  // The stack that came this way last, if it is the current one.
  Tally* recent(const Routine& routine, Caller caller) const {
    const Stack* stack = recent_[place(caller)];
    if (stack && stack->entered_by(routine, caller) && !stack->first_difference()) [[likely]] {
      return stack->tally;
    }
    return nullptr;
  }

  // Any remembered stack that is the current one. If there is none, remember() must follow.
  Tally* search(const Routine& routine, Caller caller);
  void remember(const Routine& routine, Caller caller, std::vector<StackWord> words, Tally& tally);

  ModuleCache modules;

 private:
  struct Stack {
    Caller caller;
    const Routine* routine;
    std::uint32_t generation;
    Tally* tally;
    std::vector<StackWord> words;

    bool entered_by(const Routine& called, Caller by) const {
      return caller.return_address == by.return_address && caller.frame == by.frame &&
             routine == &called && generation == code_generation;
    }
    // In order, and no further: a later place may not be on this stack at all. The words belong to
    // other frames, so a sanitizer would object.
    [[gnu::no_sanitize_address]] const StackWord* first_difference() const {
      for (const StackWord& word : words) {
        if (*word.place != word.value) [[unlikely]] {
          return &word;
        }
      }
      return nullptr;
    }
  };

  static constexpr int recent_bits = 10;
  static constexpr std::size_t most_stacks = 32'768;

  static std::size_t place(Caller caller) {
    return (caller.return_address ^ caller.frame << 16) * runtime::golden_ratio >>
           (64 - recent_bits);
  }
  void forget();

  std::array<const Stack*, 1 << recent_bits> recent_{};
  std::unordered_map<std::uint64_t, Stack> stacks_;
  std::uint64_t vacancy_ = 0;  // the key at which the last search ended
  std::uint32_t generation_ = 0;
};

}  // namespace mpireq::track
