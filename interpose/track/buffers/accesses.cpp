#include "interpose/track/buffers/accesses.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/track/buffers/buffers.hpp"
#include "interpose/track/buffers/window_memory.hpp"
#include "interpose/track/faults.hpp"

namespace mpireq::track {
namespace {

// Most accesses are dismissed without a lock: for each line of 64 bytes, and for all that share its
// place, this counts the interests in writes, and in its upper half those in reads.
constexpr std::size_t line_count = 1 << 18;
constexpr std::uint32_t for_writes = 1, for_reads = 1 << 16;
constinit std::array<Relaxed<std::uint32_t>, line_count> interests_by_line{};
std::size_t interest_count = 0;

constinit thread_local bool is_in_listener = false;

// Until visit(place) returns false.
bool each_line(std::uintptr_t begin, std::size_t size, auto visit) {
  const std::size_t count = std::min((begin % 64 + size + 63) / 64, line_count);
  for (std::size_t line = 0; line < count; ++line) {
    if (!visit(interests_by_line[(begin / 64 + line) % line_count])) return false;
  }
  return true;
}

void count_interest(const Footprint& bytes, std::uint32_t amount) {
  const auto add = [&](Relaxed<std::uint32_t>& place) { return place += amount, true; };
  for (const Run& run : bytes.runs()) {
    const bool is_dense = run.stride <= 64 || run.count > std::int64_t{line_count};
    for (std::int64_t block = 0; block < (is_dense ? 1 : run.count); ++block) {
      each_line(run.begin + block * run.stride, is_dense ? run.end() - run.begin : run.length, add);
    }
  }
}

// A walk of the stack takes far longer than a loop's step. So an instruction keeps the stack of its
// first fault, for as long as its faults are on the buffers of one site.
const state::Site& site_of_fault(Caller caller, void* instruction, const Site* operation) {
  struct Known {
    void* instruction;
    const Site *operation, *site;
  };
  static constinit thread_local std::array<Known, 8> recent{};
  Known& known = recent[runtime::hash(instruction, operation) % recent.size()];
  if (known.instruction == instruction && known.operation == operation) return *known.site;
  const runtime::ErrnoAndCancelGuard guard;
  ModuleCache modules;
  const state::Frame own = modules.frame(runtime::bits(instruction));
  Unwound stack = unwind(access_routine, caller, runtime::options().stack_depth + 1, modules);
  std::vector<state::Frame>& frames = stack.frames;
  frames.erase(frames.begin(), std::ranges::find(frames, own));
  if (frames.empty()) frames = {own};
  known = {instruction, operation, &intern_site(access_routine, frames, stack.truncated)};
  return *known.site;
}

[[gnu::noinline]] void examine_access(std::int64_t begin, std::int64_t end, bool writes,
                                      void* instruction, Caller caller) {
  // MPI may run the program's own code on its buffers, as for a reduction.
  const ThreadState* thread = this_thread_state;
  if (is_in_listener || runtime::Mutex::is_held_here() || gave_up ||
      header->end != state::End::running || (thread && thread->first_call->under_way())) {
    return;
  }
  is_in_listener = true;
  guarded([&] {
    if (const Site* operation = forbids_access(begin, end, writes)) {
      report_access(begin, end, writes, site_of_fault(caller, instruction, operation));
    }
    log_local_access(begin, end, writes, runtime::bits(instruction));
  });
  is_in_listener = false;
}

void on_access(std::uintptr_t address, std::size_t size, bool writes, void* instruction) {
  const std::uint32_t least = writes ? for_writes : for_reads;
  if (size == 0 || each_line(address, size, [&](auto& place) { return place.get() < least; }))
    return;
  const auto begin = static_cast<std::int64_t>(address);
  const auto length = static_cast<std::int64_t>(std::min<std::size_t>(size, INT64_MAX - begin));
  examine_access(begin, begin + length, writes, instruction, MPIREQ_CALLER);
  asm volatile("");  // This frame must outlast that call.
}

}  // namespace

void listen_to_accesses(front::Accesses& accesses) {
  accesses.listener = on_access;
  program_accesses = &accesses;
  pthread_atfork(nullptr, nullptr, [] { program_accesses->high = 0; });
}

void add_interest(const Footprint& bytes, bool in_reads) {
  count_interest(bytes, for_writes + (in_reads ? for_reads : 0));
  auto& [low, high, listener, is_instrumented] = *program_accesses;
  const bool is_first = interest_count++ == 0;
  low.store(std::min<std::uintptr_t>(is_first ? UINTPTR_MAX : low.load(), bytes.low()),
            std::memory_order_relaxed);
  // Release: whoever finds an access within the range sees the listener.
  high.store(std::max<std::uintptr_t>(high, bytes.high()), std::memory_order_release);
}

void remove_interest(const Footprint& bytes, bool in_reads) {
  count_interest(bytes, -(for_writes + (in_reads ? for_reads : 0)));
  if (--interest_count == 0) program_accesses->high.store(0, std::memory_order_relaxed);
}

}  // namespace mpireq::track
