#include "interpose/track/known_stack.hpp"

#include <algorithm>
#include <memory>

#include "interpose/runtime/checkers.hpp"

namespace mpireq::track {

constinit const KnownStack KnownStack::none;

const KnownStack& KnownStack::make(std::pmr::memory_resource& memory, const Routine& routine,
                                   Caller caller, std::span<const StackWord> words,
                                   SiteStats& stats) {
  const std::size_t count = std::max<std::size_t>((words.size() + 3) / 4, 1);
  auto* stack = new (memory.allocate(sizeof(KnownStack) + count * sizeof(Group))) KnownStack;
  auto* groups = reinterpret_cast<Group*>(stack + 1);
  std::uninitialized_value_construct_n(groups, count);
  stack->caller_ = caller;
  stack->routine_ = &routine;
  stack->stats_ = &stats;
  stack->end_ = groups + count;

  // The wrapper's own return address fills the last group.
  const auto* frame = reinterpret_cast<const std::uintptr_t*>(caller.frame);
  const StackWord filler{frame + 1, frame[1]};
  stack->highest_place_ =
      reinterpret_cast<std::uintptr_t>((words.empty() ? filler : words.back()).place);
  for (std::size_t at = 0; at < 4 * count; ++at) {
    const StackWord word = at < words.size() ? words[at] : filler;
    groups[at / 4].values[at / 2 % 2][at % 2] = word.value;
    groups[at / 4].offsets[at / 2 % 2] |= static_cast<std::uint64_t>(word.place - frame)
                                          << at % 2 * 32;
  }
  return *stack;
}

[[gnu::no_sanitize_address]] std::optional<StackWord> KnownStack::first_difference() const {
  const auto* frame = reinterpret_cast<const std::uintptr_t*>(caller_.frame);
  for (const Group* group = groups(); group != end_; ++group) {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < 4; ++at) {
      const std::uintptr_t* place = frame + (group->offsets[at / 2] >> at % 2 * 32 & UINT32_MAX);
      const std::uintptr_t value = runtime::read_unchecked(place);
      if (value != group->values[at / 2][at % 2]) return StackWord{place, value};
    }
  }
  return std::nullopt;
}

}  // namespace mpireq::track
