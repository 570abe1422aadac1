// What the front's handler of fatal signals and a back end know of each other.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <span>

namespace mpireq::front {

// One arrival of a fatal signal at a thread.
struct Delivery {
  int signal = 0;  // 0: none
  int code = 0;    // si_code: positive for a fault
  bool from_other_process = false;
  std::uintptr_t address = 0;  // of a fault
  std::uintptr_t instruction = 0;
  std::uintptr_t stack_pointer = 0;
  const ucontext_t* context = nullptr;  // valid only while its handler runs
};

enum class Outcome : std::uint8_t {
  dies,        // of the latest delivery
  may_die,     // the program's handler for the latest, a SIGABRT, is about to run
  exits_soon,  // perhaps from within a handler
};

// `deliveries` are the thread's last few, the latest first. It may have survived any of them.
using SignalListener = void(Outcome outcome, std::span<const Delivery> deliveries,
                            const ucontext_t& registers);

struct Signals {
  // From now on. The calling thread, and each new one, gets a stack to see an overflow from.
  void (*watch)(SignalListener* listener);
  // Tells the listener `exits_soon`, if this thread has ever had a fatal signal.
  void (*before_exit)();
  // Runs `work` on a stack of its own, and abandons it if it faults or takes too long. For one
  // thread at a time: others wait, though not for ever. Returns whether it ran to its end.
  bool (*run_protected)(void (*work)(const void*), const void* argument);
};

inline std::uintptr_t instruction_of(const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RIP];
#else
  return context.uc_mcontext.pc;
#endif
}

inline std::uintptr_t stack_pointer_of(const ucontext_t& context) {
#if defined(__x86_64__)
  return context.uc_mcontext.gregs[REG_RSP];
#else
  return context.uc_mcontext.sp;
#endif
}

}  // namespace mpireq::front
