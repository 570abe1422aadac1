#include "interpose/check_mode/frames.hpp"

#include <algorithm>
#include <unordered_map>

#include "interpose/runtime/discreet.hpp"
#include "interpose/runtime/hash.hpp"

namespace mpireq::check_mode {
namespace {

using track::StackWord;

constexpr int deepest = 512;
constexpr std::size_t most_stacks = 4096;
constexpr std::uintptr_t largest_stack = std::uintptr_t{1} << 32;

struct Stack {
  const track::Tally* tally = nullptr;
  std::uintptr_t frame = 0;
  std::vector<StackWord> words;
};
using Stacks = std::unordered_map<std::uint64_t, Stack>;

// By lane, not by thread: MPI may be called after a thread's destructors have run.
Stacks& own_stacks() {
  static auto& all = *new std::unordered_map<const track::Lane*, Stacks>;
  thread_local std::pair<const track::Lane*, Stacks*> own;
  if (own.first != track::this_lane) {
    const std::lock_guard lock(mutex);
    own = {track::this_lane, &all[track::this_lane]};
  }
  return *own.second;
}

std::uintptr_t place_of(const StackWord& word) { return runtime::bits(word.place); }

[[gnu::no_sanitize_address]] bool holds(const StackWord& word) { return *word.place == word.value; }

// Those of the program's frames. They are sure to be right up to a few past `address`.
[[gnu::noinline]] std::span<const StackWord> stack_words(const Call& call, std::uintptr_t address) {
  Stacks& stacks = own_stacks();
  if (stacks.size() >= most_stacks) stacks.clear();
  Stack& stack = stacks[runtime::hash(call.tally, call.frame)];
  bool same = stack.tally == call.tally && stack.frame == call.frame;
  std::size_t past = 0;
  // In order, and no further: a later place may not be on this stack at all.
  for (const StackWord& word : stack.words) {
    if (!same || past == FrameMark().above.size()) break;
    same = holds(word);
    past += place_of(word) > address ? 1 : 0;
  }
  if (!same) {
    const runtime::Discreet discreet;
    stack = {call.tally, call.frame,
             track::unwind(call.routine, MPIREQ_CALLER, deepest, track::this_lane->stacks.modules)
                 .words};
    std::erase_if(stack.words, [&](const StackWord& word) { return place_of(word) < call.frame; });
  }
  return stack.words;
}

}  // namespace

bool FrameMark::overwritten() const {
  return std::ranges::any_of(above,
                             [](const StackWord& word) { return word.place && !holds(word); });
}

FrameMark mark_frame(const Call& call, std::uintptr_t address) {
  if (address - call.frame > largest_stack) return {};
  const auto words = stack_words(call, address);
  const auto first = std::ranges::upper_bound(words, address, {}, place_of);
  if (first == words.end()) return {};
  FrameMark mark{track::this_lane->id, words.back().place};
  std::copy_n(first, std::min<std::size_t>(mark.above.size(), words.end() - first),
              mark.above.begin());
  return mark;
}

const void* current_stack(const Call& call) {
  const auto words = stack_words(call, UINTPTR_MAX);
  return words.empty() ? nullptr : words.back().place;
}

}  // namespace mpireq::check_mode
