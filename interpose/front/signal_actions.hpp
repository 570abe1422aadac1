// Keeps our handler before the program's for each fatal signal, and hides that from the program.
#pragma once

#include <array>
#include <csignal>
#include <cstddef>

namespace mpireq::front {

inline constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE,
                                          SIGTRAP, SIGSYS, SIGABRT};

struct ProgramAction {
  sighandler_t handler;
  bool wants_alternate_stack;
};

void start_wrapping_actions();
// Whether this is the process that started it, and not a child.
bool is_wrapping_actions();

// Puts our handler before whatever the signal now has. Returns whether it is there: an ignored
// signal is left alone.
bool wrap_action(int signal);

// For one delivery: an action with SA_RESETHAND is then used up.
ProgramAction take_action(int signal, std::size_t entry_number);

// For good, in the kernel.
void restore_default_action(int signal);

}  // namespace mpireq::front
