// The three things that differ from one processor to another: the cycle counter, the front's jumps
// and the remembered stack.
#include <alloca.h>
#include <gtest/gtest.h>
#include <unwind.h>

#include <map>
#include <random>
#include <thread>

#include "interpose/track/scope.hpp"
#include "tests/tracker/tracking.hpp"

namespace {

int resolutions = 0;

long digits(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
  return (((((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h) * 10 + i;
}

}  // namespace

extern "C" {
decltype(digits) MPI_Probed, PMPI_Probed;
extern __thread std::uintptr_t mpireq_profiling_caller;

void* mpireq_resolve(void** jump) {
  // A call of its own, to spoil the registers that hold arguments.
  long (*volatile spoil)(long, long, long, long, long, long, long, long, long) = digits;
  resolutions += static_cast<int>(spoil(0, 0, 0, 0, 0, 0, 0, 0, 1));
  return *jump = reinterpret_cast<void*>(&digits);
}
}

namespace mpireq::track {
namespace {

TEST(Jumps, KeepEveryArgumentAndResolveOnce) {
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(MPI_Probed(1, 2, 3, 4, 5, 6, 7, 8, 9), 123'456'789);
    EXPECT_EQ(mpireq_profiling_caller != 0, round > 0);
    EXPECT_EQ(PMPI_Probed(9, 8, 7, 6, 5, 4, 3, 2, 1), 987'654'321);
  }
  EXPECT_EQ(resolutions, 2);
}

TEST(CycleCounter, KeepsTimeWithTheClock) {
  const runtime::Calibration calibration;
  const std::uint64_t outer = runtime::nanoseconds(CLOCK_MONOTONIC);
  const std::uint64_t began = runtime::ticks();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const auto ticks = static_cast<double>(runtime::ticks() - began);
  const auto most = static_cast<double>(runtime::nanoseconds(CLOCK_MONOTONIC) - outer);
  EXPECT_GT(ticks * calibration.ns_per_tick(), 0.98 * 50e6);
  EXPECT_LT(ticks * calibration.ns_per_tick(), 1.02 * most);
}

// Each site, with the return addresses that the compiler's own unwinder found there.
std::map<const SiteStats*, std::vector<void*>> stack_of;
std::map<std::vector<void*>, const SiteStats*> site_of;
int recognised = 0;

[[gnu::noinline]] void wrapper() {
  static constexpr Routine routine{"MPI_Barrier", 0, state::trait::blocks};
  const SiteStats* stats = fast_context(routine, MPIREQ_CALLER).stats;
  recognised += stats != nullptr;
  if (!stats) stats = any_context(routine, MPIREQ_CALLER).stats;

  std::vector<void*> stack;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* found) {
        if (auto* address = reinterpret_cast<void*>(_Unwind_GetIP(frame))) {
          static_cast<std::vector<void*>*>(found)->push_back(address);
        }
        return _URC_NO_REASON;
      },
      &stack);
  // From the wrapper's caller on, to the default depth.
  stack.erase(stack.begin(), std::ranges::find(stack, __builtin_return_address(0)));
  stack.resize(std::min<std::size_t>(stack.size(), 16));
  EXPECT_EQ(stats->site->depth, stack.size());
  EXPECT_EQ(stack_of.try_emplace(stats, stack).first->second, stack);
  EXPECT_EQ(site_of.try_emplace(stack, stats).first->second, stats);
}

// Each pair of bits of `path` picks one of three calls, or the end. One frame varies in size.
[[gnu::noinline]] void descend(std::uint32_t path, std::size_t padding) {
  static volatile int sink;
  if (path % 4 == 1) {
    descend(path / 4, padding);
    sink = 1;
  } else if (path % 4 == 2) {
    descend(path / 4, padding);
    sink = 2;
  } else if (path % 4 == 3) {
    volatile auto* room = static_cast<char*>(alloca(padding + 1));
    room[0] = 3;
    descend(path / 4, padding);
    sink = room[0];
  } else {
    wrapper();
    sink = sink + 1;
  }
}

TEST(RememberedStack, NamesTheSameSiteForTheSameCallersOnly) {
  make_state();
  // The tracker is linked into this file, and would leave its frames out as its own.
  const state::Module* self =
      ModuleCache().frame(reinterpret_cast<std::uintptr_t>(&descend)).module;
  const_cast<Module*>(static_cast<const Module*>(self))->owner = Owner::program;
  std::thread([] {
    std::mt19937 random(1);
    for (int trial = 0; trial < 3'000 && !HasFailure(); ++trial) {
      const std::uint32_t path = random() % 4096;
      const std::size_t padding = random() % 4 * 48;
      static volatile int twice = 2;  // from one line, which unrolling would undo
      for (int again = 0; again < twice; ++again) descend(path, padding);
    }
  }).join();
  EXPECT_GT(site_of.size(), 100);
  EXPECT_GE(recognised, 3'000);
}

// Code without frame pointers keeps any number in that register.
extern "C" std::size_t call_with_frame_register(std::size_t (*callee)(), std::intptr_t value);
asm(".pushsection .text; call_with_frame_register: .cfi_startproc;"
#if defined(__x86_64__)
    "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16;"
    "mov %rsi, %rbp; call *%rdi; pop %rbp;"
#else
    "stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset x29, -16; .cfi_offset x30, -8;"
    "mov x29, x1; blr x0; ldp x29, x30, [sp], 16;"
#endif
    "ret; .cfi_endproc; .popsection");

[[gnu::noinline]] std::size_t words_of_stack() {
  static constexpr Routine routine{"MPI_Barrier", 0, state::trait::blocks};
  ModuleCache modules;
  return unwind(routine, MPIREQ_CALLER, 4, modules).words.size();
}

TEST(RememberedStack, TakesNoNumberForAFramePointer) {
  make_state();
  const std::size_t usual = call_with_frame_register(words_of_stack, 0);
  EXPECT_GT(usual, 0);
  for (std::intptr_t value = -32; value <= 32; value += 4) {
    EXPECT_EQ(call_with_frame_register(words_of_stack, value), usual) << value;
  }
}

}  // namespace
}  // namespace mpireq::track
