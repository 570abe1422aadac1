#include "interpose/track/buffers/frames.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/track/buffers/buffers.hpp"

namespace mpireq::track {
namespace {

constexpr int deepest = 512;
constexpr std::size_t most_stacks = 4096;
constexpr std::uintptr_t largest_stack = std::uintptr_t{1} << 32;

struct Stack {
  const SiteStats* stats = nullptr;
  std::uintptr_t frame = 0;
  std::vector<StackWord> words;  // of the program's frames
  // The last address asked about, its mark, and how many words vouch for that.
  std::uintptr_t address = 0;
  FrameMark mark;
  std::size_t needed = 0;
};

struct Stacks {
  const ThreadState* thread = nullptr;
  std::unordered_map<std::uint64_t, Stack> all;
  std::array<Stack*, 64> recent{};
};

// By thread state, not by thread: MPI may be called after a thread's destructors have run.
Stacks& own_stacks() {
  thread_local Stacks* own = nullptr;
  if (own && own->thread == this_thread_state) return *own;
  static auto& by_thread = *new std::unordered_map<const ThreadState*, Stacks>;
  const std::lock_guard lock(buffer_mutex);
  own = &by_thread[this_thread_state];
  own->thread = this_thread_state;
  return *own;
}

Stack& remembered(const Call& call) {
  Stacks& stacks = own_stacks();
  const std::uint64_t key = runtime::hash(&call.site_stats(), call.frame());
  Stack*& recent = stacks.recent[key >> 58];
  if (recent && recent->stats == &call.site_stats() && recent->frame == call.frame())
    return *recent;
  if (stacks.all.size() >= most_stacks) stacks = {stacks.thread};
  return *(recent = &stacks.all[key]);
}

std::uintptr_t address_of(const StackWord& word) { return runtime::bits(word.place); }

// In order, and no further: a later place may not be on this stack at all.
[[gnu::no_sanitize_address, gnu::always_inline]] inline bool all_hold(
    std::span<const StackWord> words) {
#pragma GCC unroll 4
  for (const StackWord& word : words) {
    if (unlikely(runtime::read_unchecked(word.place) != word.value)) return false;
  }
  return true;
}

void mark(Stack& stack, std::uintptr_t address) {
  const auto first = std::ranges::upper_bound(stack.words, address, {}, address_of);
  const auto count = std::min(std::ssize(stack.mark.above), stack.words.end() - first);
  stack.address = address;
  stack.needed = first + count - stack.words.begin();
  stack.mark = {.stack = stack.words.empty() ? nullptr : stack.words.back().place};
  if (count > 0) stack.mark.above.fill(first[count - 1]);
  std::copy_n(first, count, stack.mark.above.begin());
}

[[gnu::noinline]] void unwind_into(Stack& stack, const Call& call) {
  const runtime::ErrnoAndCancelGuard guard;
  auto& modules = this_thread_state->stacks.modules;
  stack = {&call.site_stats(), call.frame(),
           unwind(call.routine(), MPIREQ_CALLER, deepest, modules).words};
  std::erase_if(stack.words,
                [&](const StackWord& word) { return address_of(word) < call.frame(); });
}

[[gnu::no_sanitize_address]] const FrameMark& mark_of(const Call& call, std::uintptr_t address) {
  Stack& stack = remembered(call);
  if (stack.address != address) mark(stack, address);
  if (stack.stats != &call.site_stats() || stack.frame != call.frame() ||
      !all_hold(std::span(stack.words).first(stack.needed))) {
    unwind_into(stack, call);
    mark(stack, address);
  }
  return stack.mark;
}

}  // namespace

[[gnu::no_sanitize_address]] bool FrameMark::has_returned() const {
  return is_this_threads() && !all_hold(above);
}

[[gnu::flatten]] void mark_frame(const Call& call, std::uintptr_t address, FrameMark& mark) {
  mark.thread = 0;
  if (address - call.frame() > largest_stack) return;
  mark = mark_of(call, address);
  if (mark.above[0].place) mark.thread = this_thread_state->id;
}

const void* current_stack(const Call& call) { return mark_of(call, UINTPTR_MAX).stack; }

}  // namespace mpireq::track
