#include "interpose/track/stack_memory.hpp"

#include <pthread.h>

#include <algorithm>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/track/site_stats.hpp"

namespace mpireq::track {

void StackMemory::attach() {
  const runtime::ErrnoAndCancelGuard guard;
  void* bottom = nullptr;
  std::size_t size = 0;
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
  }
  const std::uintptr_t top = runtime::bits(bottom) + size;
  if (top != top_) forget_recent();
  top_ = top;
  // A stack with no limit is said to reach down to the heap, which may yet grow.
  bottom_ = top - std::min(size, std::size_t{1} << 30);
}

void StackMemory::forget_recent() {
  for (auto& stack : recent_) stack = &KnownStack::none;
}

// Only the program's own calls, and only on the thread's own stack: a fiber's may be unmapped, and
// a shorter one put in its place. One C stack stands for many Python ones, so not those either.
// And never under valgrind, which objects to comparing words of another stack that are not set.
void StackMemory::note_recent(const KnownStack& stack) {
  const Caller caller = stack.caller();
  if (stack.stats().counted && !stack.stats().from_python && caller.frame >= bottom_ &&
      stack.highest_place() < top_ && !runtime::under_valgrind) {
    auto& recent = recent_[place(stack.routine(), caller)];
    if (const KnownStack* last = recent; last != &KnownStack::none) last->successor = &stack;
    recent = &stack;
  }
}

void StackMemory::forget() {
  const runtime::ErrnoAndCancelGuard guard;
  forget_recent();
  stacks_.clear();
  blocks_.release();
}

SiteStats* StackMemory::search(const Routine& routine, Caller caller) {
  if (const std::uint32_t generation = code_generation; generation != generation_) {
    const runtime::ErrnoAndCancelGuard guard;
    generation_ = generation;
    forget();
    modules.clear();
    forget_unwind_tables();
  }
  // A helper's callers tend to come in the same order each time round.
  auto& recent = recent_[place(routine, caller)];
  if (const KnownStack* next = recent.get()->successor; next && next->entered_by(caller) &&
                                                        next->highest_place() < top_ &&
                                                        next->is_current(caller)) {
    __builtin_prefetch(next->successor);
    if (const KnownStack* later = next->successor; later && stacks_.size() > stacks_in_cache) {
      __builtin_prefetch(later->successor);
      later->stats().prefetch();
    }
    recent = next;
    return &next->stats();
  }
  std::uint64_t key = runtime::hash(caller.return_address, caller.frame, &routine);
  for (auto found = stacks_.find(key); found != stacks_.end(); found = stacks_.find(key)) {
    const KnownStack& stack = *found->second;
    // Keys may collide: every stack is checked whole.
    const bool entered = &stack.routine() == &routine && stack.entered_by(caller);
    const auto word = entered ? stack.first_difference() : StackWord{};
    if (!word) {
      note_recent(stack);
      return &stack.stats();
    }
    key = runtime::hash(key, word->place, word->value);
  }
  vacancy_ = key;
  if (stacks_.size() < most_stacks) return nullptr;
  forget();
  return search(routine, caller);
}

void StackMemory::remember(const Routine& routine, Caller caller, std::span<const StackWord> words,
                           SiteStats& stats) {
  const KnownStack& stack = KnownStack::make(blocks_, routine, caller, words, stats);
  stacks_[vacancy_] = &stack;
  note_recent(stack);
}

}  // namespace mpireq::track
