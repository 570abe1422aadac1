// A stack that has been unwound once, and can be recognised by the words that lie on it.
#pragma once

#include <array>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>

#include "interpose/runtime/likely.hpp"
#include "interpose/track/routine.hpp"
#include "interpose/track/unwind.hpp"

namespace mpireq::track {

struct SiteStats;

// The words belong to other frames, so a sanitizer would object to each reading of them.
class alignas(16) KnownStack {
 public:
  static const KnownStack& make(std::pmr::memory_resource& memory, const Routine& routine,
                                Caller caller, std::span<const StackWord> words, SiteStats& stats);
  // That no caller enters.
  static const KnownStack none;

  bool entered_by(Caller caller) const {
    return likely(caller_.return_address == caller.return_address) &&
           likely(caller_.frame == caller.frame);
  }

  // These two need entered_by(). The first reads every place, so they must all be mapped still. Its
  // vectors and packed offsets take half the time that a branch on each word does.
  [[gnu::no_sanitize_address]] bool is_current(Caller caller) const {
    const auto* frame = reinterpret_cast<const std::uintptr_t*>(caller.frame);
    const Group* group = groups();
    Pair difference{};
    do {
      for (std::size_t half = 0; half < 2; ++half) {
        const std::uint64_t offsets = group->offsets[half];
        difference |= Pair{frame[offsets & UINT32_MAX], frame[offsets >> 32]} ^ group->values[half];
      }
    } while (++group != end_);
    return likely((difference[0] | difference[1]) == 0);
  }
  // In order, and no further: a later place may not be on this stack at all. Gives the word as it
  // is now.
  std::optional<StackWord> first_difference() const;

  const Routine& routine() const { return *routine_; }
  Caller caller() const { return caller_; }
  std::uintptr_t highest_place() const { return highest_place_; }
  SiteStats& stats() const {
    if (!stats_) __builtin_unreachable();  // spares the wrappers a test
    return *stats_;
  }

  // The stack that last took this one's place among the recent ones.
  mutable const KnownStack* successor = nullptr;

 private:
  using Pair [[gnu::vector_size(16)]] = std::uintptr_t;
  // Four words. The offsets count words up from the wrapper's frame, two to an element.
  struct Group {
    Pair values[2];
    std::array<std::uint64_t, 2> offsets;
  };

  // They follow in the same block, which saves a load.
  const Group* groups() const { return reinterpret_cast<const Group*>(this + 1); }

  Caller caller_{};
  const Routine* routine_ = nullptr;
  SiteStats* stats_ = nullptr;
  const Group* end_ = nullptr;
  std::uintptr_t highest_place_ = 0;
};

}  // namespace mpireq::track
