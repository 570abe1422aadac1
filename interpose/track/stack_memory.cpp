#include "interpose/track/stack_memory.hpp"

namespace mpireq::track {

void StackMemory::forget() {
  recent_.fill(nullptr);
  stacks_.clear();
}

[[gnu::no_sanitize_address]] Tally* StackMemory::search(const Routine& routine, Caller caller) {
  if (const std::uint32_t generation = code_generation; generation != generation_) {
    generation_ = generation;
    forget();
    modules.clear();
    forget_unwind_tables();
  }
  std::uint64_t key = runtime::hash(caller.return_address, caller.frame, &routine);
  for (auto found = stacks_.find(key); found != stacks_.end(); found = stacks_.find(key)) {
    const Stack& stack = found->second;
    // Keys may collide: every stack is checked whole.
    const bool candidate = stack.entered_by(routine, caller);
    const StackWord* word = candidate ? stack.first_difference() : nullptr;
    if (candidate && !word) {
      recent_[place(caller)] = &stack;
      return stack.tally;
    }
    key = runtime::hash(key, word, word ? *word->place : 0);
  }
  vacancy_ = key;
  if (stacks_.size() < most_stacks) return nullptr;
  forget();
  return search(routine, caller);
}

void StackMemory::remember(const Routine& routine, Caller caller, std::vector<StackWord> words,
                           Tally& tally) {
  Stack& stack = stacks_[vacancy_];
  stack = {caller, &routine, generation_, &tally, std::move(words)};
  recent_[place(caller)] = &stack;
}

}  // namespace mpireq::track
