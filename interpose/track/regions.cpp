#include "interpose/track/regions.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::track {
namespace {

constexpr std::size_t most_regions = 4096;
constexpr std::size_t longest_name = sizeof(state::Region::name) - 1;

struct Region : state::Region, Interned {};
InternTable<Region, 8> known_regions;
std::atomic<std::size_t> region_count;

struct OpenRegion {
  std::uint64_t key;
  decltype(state::Region::name) name;
  std::uint64_t began, mpi_ticks;
};

// Past its size, regions are only counted, so that each end still meets its beginning.
struct RegionStack {
  std::array<OpenRegion, 16> open;
  std::size_t depth = 0;

  std::span<OpenRegion> recorded() { return std::span(open).first(std::min(depth, open.size())); }
};

// Of the API, and of MPI_Pcontrol. They are on the heap, as a library that is opened late has
// little room for its threads' variables.
constinit thread_local std::array<RegionStack, 2>* region_stacks = nullptr;

RegionStack& stack_of(bool by_pcontrol) {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    const auto release = [](void* /*stacks*/) { delete std::exchange(region_stacks, nullptr); };
    if (pthread_key_create(&made, release) != 0) throw std::bad_alloc();
    return made;
  }();
  if (!region_stacks) pthread_setspecific(key, region_stacks = new std::array<RegionStack, 2>);
  return (*region_stacks)[by_pcontrol ? 1 : 0];
}

std::uint64_t own_mpi_ticks() {
  const ThreadState* thread = this_thread_state;
  return thread ? thread->mpi_ticks - thread->inherited_mpi_ticks : 0;
}

void push(RegionStack& stack, std::string_view name) {
  if (stack.depth++ >= stack.open.size()) return;
  OpenRegion& region = stack.open[stack.depth - 1];
  region.key = runtime::hash(name.substr(0, longest_name));
  assign(region.name, name);
  region.mpi_ticks = own_mpi_ticks();
  region.began = runtime::ticks();
}

void pop(RegionStack& stack) {
  const std::uint64_t now = runtime::ticks();
  if (stack.depth == 0) return;
  const bool is_too_deep = --stack.depth >= stack.open.size();
  if (!header || header->end != state::End::running) return;
  if (is_too_deep) return note("regions that lie over 16 deep are not shown");
  const OpenRegion& open = stack.open[stack.depth];
  if (region_count >= most_regions && !known_regions.find(open.key)) {
    return note("over 4,096 regions were named: later ones are not shown");
  }
  Region& region = known_regions.intern(open.key, [&] {
    ++region_count;
    auto* made = arena.allocate<Region>();
    made->name = open.name;
    return Arena::publish(made);
  });
  ++region.calls.atomic();
  // A recursion's time counts once.
  if (std::ranges::count(stack.recorded(), open.key, &OpenRegion::key) != 0) return;
  const std::uint64_t ticks = runtime::span(std::max(open.began, run_start_tick), now);
  region.ticks.atomic() += ticks;
  region.mpi_ticks.atomic() += std::min(own_mpi_ticks() - open.mpi_ticks, ticks);
}

// Empty unless the address holds text. A pipe takes what can be read of each page, and no seccomp
// filter objects to that.
std::string name_at(const void* address) {
  const runtime::ErrnoAndCancelGuard guard;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return "";
  const std::size_t first = std::min(longest_name, 4096 - runtime::bits(address) % 4096);
  if (syscall(SYS_write, ends[1], address, first) > 0) {
    syscall(SYS_write, ends[1], runtime::bits(address) + first, longest_name - first);
  }
  std::string name(longest_name + 1, '\0');
  const bool is_read = read(ends[0], name.data(), longest_name) > 0;
  for (const int end : ends) close(end);
  name.resize(std::strlen(name.c_str()));
  const bool is_text = std::ranges::none_of(name, [](unsigned char each) { return each < ' '; });
  return is_read && is_text ? name : "";
}

}  // namespace

void begin_region(std::string_view name) { push(stack_of(false), name); }

void end_region() { pop(stack_of(false)); }

void end_all_regions() {
  while (region_stacks && stack_of(false).depth > 0) end_region();
}

void control_regions(int level, const void* name) {
  const bool is_named = level == 1 || level == -1;
  if (!is_named && level > -5 && level < 5) return;
  const std::string text =
      is_named ? name_at(name) : fmt::format("MPI_Pcontrol({})", std::labs(level));
  if (text.empty()) return;
  RegionStack& stack = stack_of(true);
  if (level > 0) {
    // A call with no name leaves any word in its place, and mostly the same one.
    const auto has_name = [&](const OpenRegion& open) { return open.name.data() == text; };
    if (std::ranges::any_of(stack.recorded(), has_name)) return;
    // The oldest is the likeliest to have been no region.
    if (stack.depth == stack.open.size()) {
      std::shift_left(stack.open.begin(), stack.open.end(), 1);
      --stack.depth;
    }
    return push(stack, text);
  }
  for (std::size_t depth = stack.depth; depth > 0; --depth) {
    if (stack.open[depth - 1].name.data() != text) continue;
    stack.depth = depth;
    return pop(stack);
  }
}

}  // namespace mpireq::track
