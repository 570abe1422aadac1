// Each change that the program asks for is really made, and then wrapped. So the C library and the
// kernel decide what it means, and the kernel applies the program's own mask and flags.
#include "interpose/front/signal_actions.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "interpose/front/next_function.hpp"

extern "C" {
[[gnu::visibility("hidden")]] void mpireq_signal_entries();
// The C library's second name for sigaction, which other tools leave alone.
int libc_sigaction(int, const struct sigaction*, struct sigaction*) asm("__sigaction");
}

namespace mpireq::front {
namespace {

using Action = struct sigaction;

constexpr unsigned replaced_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
// As in signal_entry.S.
constexpr std::size_t entry_count = 128;
constexpr std::size_t entry_bytes = 16;

// Each entry stands for one handler and its flags, for ever. So code that gets past us, saves an
// entry, and later restores or calls it, reaches the handler that it meant. The first is SIG_DFL.
// A slot is claimed, filled, and then marked ready; only then can its entry reach the kernel.
struct Slot {
  sighandler_t handler = nullptr;
  unsigned flags = 0;
  std::atomic<bool> ready;
};
constinit std::array<Slot, entry_count> slots;
constinit std::atomic<std::size_t> slots_claimed = 1;
constinit std::atomic<pid_t> owner;

sighandler_t entry(std::size_t slot) {
  return reinterpret_cast<sighandler_t>(reinterpret_cast<std::uintptr_t>(&mpireq_signal_entries) +
                                        slot * entry_bytes);
}

// Null if the handler is none of our entries.
const Slot* slot_of(sighandler_t handler) {
  const std::size_t index =
      (reinterpret_cast<std::uintptr_t>(handler) - reinterpret_cast<std::uintptr_t>(entry(0))) /
      entry_bytes;
  return index < entry_count ? &slots[index] : nullptr;
}

// Null if all are taken.
sighandler_t entry_for(sighandler_t handler, unsigned flags) {
  for (std::size_t index = 0; index < entry_count; ++index) {
    const Slot& slot = slots[index];
    if (slot.ready && slot.handler == handler && slot.flags == flags) return entry(index);
  }
  const std::size_t index = slots_claimed++;
  if (index >= entry_count) return nullptr;
  slots[index].handler = handler;
  slots[index].flags = flags;
  slots[index].ready = true;
  return entry(index);
}

[[gnu::noinline]] void wrap_if_fatal(int signal) {
  if (std::ranges::count(fatal_signals, signal) != 0 && is_wrapping_actions()) wrap_action(signal);
}

sighandler_t after_change(int signal, sighandler_t previous) {
  wrap_if_fatal(signal);
  const Slot* slot = slot_of(previous);
  return slot ? slot->handler : previous;
}

}  // namespace

void start_wrapping_actions() {
  slots[0].ready = true;
  owner = getpid();
  for (const int signal : fatal_signals) wrap_action(signal);
}

bool is_wrapping_actions() { return owner != 0 && owner == getpid(); }

bool wrap_action(int signal) {
  Action action{};
  // A new program inherits SIG_IGN, and would not inherit a handler.
  if (libc_sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) return false;
  if (slot_of(action.sa_handler)) return true;
  const auto flags = static_cast<unsigned>(action.sa_flags);
  action.sa_handler = entry_for(action.sa_handler, flags & replaced_flags);
  action.sa_flags =
      static_cast<int>((flags & ~SA_RESETHAND) | SA_SIGINFO | (signal == SIGSEGV ? SA_ONSTACK : 0));
  return action.sa_handler && libc_sigaction(signal, &action, nullptr) == 0;
}

ProgramAction take_action(int signal, std::size_t entry_number) {
  const Slot& slot = slots[entry_number];
  if (Action action{}; (slot.flags & SA_RESETHAND) != 0 &&
                       libc_sigaction(signal, nullptr, &action) == 0 &&
                       action.sa_handler == entry(entry_number)) {
    action.sa_handler = entry(0);
    libc_sigaction(signal, &action, nullptr);
  }
  return {slot.handler, (slot.flags & SA_ONSTACK) != 0};
}

void restore_default_action(int signal) {
  const Action action{};
  libc_sigaction(signal, &action, nullptr);
}

MPIREQ_NEXT_FUNCTION(sigaction, int(int, const Action*, Action*))
extern "C" [[gnu::visibility("default")]] int hook_sigaction(int, const Action*,
                                                             Action*) asm("sigaction");
int hook_sigaction(int signal, const Action* action, Action* previous) {
  const int result = next_sigaction()(signal, action, previous);
  if (result != 0) return result;
  if (const Slot* slot = previous ? slot_of(previous->sa_handler) : nullptr) {
    previous->sa_handler = slot->handler;
    previous->sa_flags = static_cast<int>((previous->sa_flags & ~replaced_flags) | slot->flags);
  }
  if (action) wrap_if_fatal(signal);
  return result;
}

#define MPIREQ_WRAP_AFTER(name)                                                              \
  MPIREQ_NEXT_FUNCTION(name, sighandler_t(int, sighandler_t))                                \
  extern "C"                                                                                 \
      [[gnu::visibility("default")]] sighandler_t hook_##name(int, sighandler_t) asm(#name); \
  sighandler_t hook_##name(int number, sighandler_t handler) {                               \
    return after_change(number, next_##name()(number, handler));                             \
  }
MPIREQ_WRAP_AFTER(signal)
MPIREQ_WRAP_AFTER(sigset)
MPIREQ_WRAP_AFTER(bsd_signal)
MPIREQ_WRAP_AFTER(sysv_signal)
MPIREQ_WRAP_AFTER(__sysv_signal)

// UCX's handler finds the C library's sigaction by dlsym, restores the earlier action with it, and
// raises the signal again.
MPIREQ_NEXT_FUNCTION(raise, int(int))
extern "C" [[gnu::visibility("default")]] int hook_raise(int) asm("raise");
int hook_raise(int signal) {
  wrap_if_fatal(signal);
  return next_raise()(signal);
}

}  // namespace mpireq::front
