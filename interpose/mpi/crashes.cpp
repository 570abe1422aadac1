#include "interpose/mpi/crashes.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

#include <csignal>
#include <typeinfo>

#include "interpose/mpi/subscribers.hpp"
#include "interpose/runtime/checkers.hpp"
#include "interpose/track/exit.hpp"
#include "interpose/track/faults.hpp"
#include "interpose/track/unwind.hpp"

// libstdc++'s demangler, in the form that does not call malloc.
extern "C" int __gcclibcxx_demangle_callback(const char* name,
                                             void (*append)(const char*, std::size_t, void*),
                                             void* data);

namespace mpireq::mpi {
namespace {

using front::Delivery;
using front::Outcome;
using Frames = std::span<const state::Frame>;

constexpr int most_frames = 256;
constexpr std::size_t most_runtime_frames = 12;  // between a signal and abort() or std::terminate

const front::Signals* front_signals = nullptr;
constinit thread_local bool abort_is_recorded = false;  // by this thread, before its handler ran

struct Fatality {
  const Delivery* delivery = nullptr;
  std::vector<state::Frame> frames;
  bool truncated = false;
  std::string exception;  // the type of an uncaught one
};

template <class Work>
bool run_protected(const Work& work) {
  const auto run = [](const void* argument) {
    track::guarded(*static_cast<const Work*>(argument));
  };
  return front_signals->run_protected(run, &work);
}

bool is_bad_jump(const Delivery& delivery) {
  return delivery.signal == SIGSEGV && delivery.code > 0 &&
         delivery.address == delivery.instruction;
}

bool read_word(std::uintptr_t address, void* word) {
  const iovec into{word, sizeof(void*)};
  const iovec from{reinterpret_cast<void*>(address), sizeof(void*)};
  return process_vm_readv(getpid(), &into, 1, &from, 1, 0) > 0;
}

// No unwind table covers the target of a bad call, so the walk starts from the call.
ucontext_t at_the_call(ucontext_t context) {
#if defined(__x86_64__)
  auto& registers = context.uc_mcontext.gregs;
  read_word(registers[REG_RSP], &registers[REG_RIP]);
  registers[REG_RIP] -= 1;
  registers[REG_RSP] += sizeof(void*);
#else
  context.uc_mcontext.pc = context.uc_mcontext.regs[30] - 4;
#endif
  return context;
}

// The signal that began it is the outermost whose handler is still on the stack.
Fatality trace(Outcome outcome, std::span<const Delivery> deliveries, const ucontext_t& registers) {
  track::ModuleCache modules;
  const auto from = [&](const Delivery& delivery, const ucontext_t& context) {
    auto stack = track::unwind_from(is_bad_jump(delivery) ? at_the_call(context) : context, {},
                                    most_frames, modules);
    return Fatality{&delivery, std::move(stack.frames), stack.truncated};
  };
  const bool by_signal = outcome != Outcome::exits_soon;
  // A walk ends before the target of a bad jump. Its frame is whole if its handler has raised this.
  const Delivery& earlier = deliveries[1];
  if (by_signal && deliveries[0].code <= 0 && is_bad_jump(earlier) &&
      front::instruction_of(*earlier.context) == earlier.instruction) {
    return from(earlier, *earlier.context);
  }
  static constexpr Delivery none;
  Fatality result = from(by_signal ? deliveries[0] : none, registers);
  for (auto frame = result.frames.end(); frame != result.frames.begin();) {
    --frame;
    const auto found = std::ranges::find_if(deliveries, [&](const Delivery& delivery) {
      return delivery.signal != 0 && modules.frame(delivery.instruction + 1) == *frame;
    });
    if (found == deliveries.end()) continue;
    result.delivery = &*found;
    result.frames.erase(result.frames.begin(), frame);
    break;
  }
  if (result.delivery->signal == 0) return {};
  return result;
}

bool is_called_by(Frames frames, std::string_view function) {
  return std::ranges::any_of(
      frames.first(std::min(frames.size(), most_runtime_frames)),
      [&](const state::Frame& frame) { return track::exported_function(frame) == function; });
}

std::string uncaught_exception(Frames frames) {
  // The program's own C++ library, which ours is not.
  const auto current = reinterpret_cast<const std::type_info* (*)()>(
      is_called_by(frames, "_ZSt9terminatev") ? dlsym(RTLD_DEFAULT, "__cxa_current_exception_type")
                                              : nullptr);
  const std::type_info* type = current ? current() : nullptr;
  std::string name;
  const auto append = [](const char* text, std::size_t size, void* to) {
    static_cast<std::string*>(to)->append(text, size);
  };
  if (type) __gcclibcxx_demangle_callback(type->name(), append, &name);
  return name;
}

// The thread's MPI call, unless the signal came in a callback of the program's.
const track::Call* call_that_crashed(Frames frames) {
  const auto* thread = track::this_thread_state;
  const track::Call* call = thread ? thread->innermost_call() : nullptr;
  if (!call || call->site_stats().site->depth == 0) return nullptr;
  const state::Frame& caller = call->site_stats().site->frames[0];
  const state::Module* program = track::ModuleCache().frame(getauxval(AT_ENTRY) + 1).module;
  for (const state::Frame& frame : frames) {
    if (frame == caller || track::owner(frame) == track::Owner::mpi4py) break;
    if (frame.module == caller.module || frame.module == program) return nullptr;
  }
  return call;
}

const char* name_of(int signal) {
  constexpr std::pair<int, const char*> names[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},
                                                   {SIGILL, "SIGILL"},   {SIGFPE, "SIGFPE"},
                                                   {SIGTRAP, "SIGTRAP"}, {SIGSYS, "SIGSYS"}};
  const auto* found = std::ranges::find(names, signal, &std::pair<int, const char*>::first);
  return found != std::end(names) ? found->second : "SIGABRT";
}

// The access lay just below the stack pointer, or that has itself left the stack.
bool is_stack_overflow(const Delivery& delivery) {
  constexpr std::uintptr_t reach = 65'536;  // of a probe for a new frame
  std::uintptr_t word = 0;
  return delivery.signal == SIGSEGV &&
         (delivery.stack_pointer - delivery.address <= reach ||
          (!read_word(delivery.stack_pointer, &word) && errno == EFAULT));
}

event::Crashed describe(const Fatality& fatality) {
  const Delivery& delivery = *fatality.delivery;
  event::Crashed crash{.cause = name_of(delivery.signal),
                       .signal = delivery.signal,
                       .frames = fatality.frames,
                       .truncated = fatality.truncated,
                       .call = call_that_crashed(fatality.frames)};
  constexpr std::uintptr_t null_reach = 65'536;  // nothing is mapped below this
  if (delivery.code > 0 && delivery.code != SI_KERNEL) {
    crash.detail = fmt::format(" at address {:#x}", delivery.address);
    if (delivery.signal == SIGSEGV && delivery.address < null_reach) {
      crash.detail += ", most likely through a null pointer";
    } else if (is_stack_overflow(delivery)) {
      crash.detail += ", most likely a stack overflow";
      crash.hint =
          "look for endless recursion or large local arrays; or raise ulimit -s or OMP_STACKSIZE";
    } else if (delivery.signal == SIGFPE && delivery.code == FPE_INTDIV) {
      crash.detail += ", an integer division by zero";
    }
  }
  if (!fatality.exception.empty()) crash.detail = ", after an uncaught " + fatality.exception;
  if (delivery.signal == SIGABRT) crash.hint = "the rank's standard error may say why it aborted";
  return crash;
}

void on_signal(Outcome outcome, std::span<const Delivery> deliveries, const ucontext_t& registers) {
  // Once the rank is ending in another way, a signal is part of that.
  if (track::header->end != state::End::running || track::gave_up) return;
  Fatality fatality;
  bool is_crash = outcome == Outcome::dies;
  const auto is_first = [] { return track::header->crash[0] == '\0'; };
  run_protected([&] {
    if (!is_first()) return;
    fatality = trace(outcome, deliveries, registers);
    is_crash |= fatality.delivery &&
                (outcome == Outcome::exits_soon || is_called_by(fatality.frames, "abort"));
    if (is_crash && fatality.delivery->signal == SIGABRT) {
      fatality.exception = uncaught_exception(fatality.frames);
    }
  });
  if (!fatality.delivery) fatality.delivery = &deliveries.front();
  if (!is_crash || fatality.delivery->from_other_process) return;
  run_protected([&] {
    if (!is_first()) return;
    abort_is_recorded = outcome == Outcome::may_die;
    publish(describe(fatality));
  });
}

}  // namespace

void watch_for_crashes(const front::Signals& signals) {
  // These deliver signals themselves, with frames and tables of their own.
  if (runtime::under_valgrind || dlsym(RTLD_DEFAULT, "__tsan_init") ||
      dlsym(RTLD_DEFAULT, "__msan_init")) {
    return;
  }
  front_signals = &signals;
  signals.watch(on_signal);
}

void before_deliberate_end() {
  if (front_signals) front_signals->before_exit();
}

void withdraw_abort() {
  if (std::exchange(abort_is_recorded, false) && track::header->pid == getpid()) {
    track::guarded([] { publish(event::CrashSurvived{}); });
  }
}

}  // namespace mpireq::mpi
