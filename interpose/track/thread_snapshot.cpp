#include "interpose/track/thread_snapshot.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "interpose/runtime/threads.hpp"

namespace mpireq::track {
namespace {

using runtime::task_file;

std::uint64_t number_after(const std::string& text, std::string_view label) {
  const std::size_t place = text.find(label);
  return place == std::string::npos ? 0 : std::strtoull(&text[place + label.size()], nullptr, 10);
}

#if defined(__x86_64__)
auto& stack_register(auto& context) { return context.uc_mcontext.gregs[REG_RSP]; }
auto& instruction_register(auto& context) { return context.uc_mcontext.gregs[REG_RIP]; }
#elif defined(__aarch64__)
auto& stack_register(auto& context) { return context.uc_mcontext.sp; }
auto& instruction_register(auto& context) { return context.uc_mcontext.pc; }
#endif

}  // namespace

std::uintptr_t ThreadSnapshot::stack_pointer() const { return stack_register(registers); }
std::uintptr_t ThreadSnapshot::instruction() const { return instruction_register(registers); }

std::size_t read_memory(std::uintptr_t address, std::span<std::byte> into) {
  constexpr std::size_t smallest_page = 4096;
  std::size_t done = 0;
  while (done < into.size()) {
    const std::size_t size =
        std::min(into.size() - done, smallest_page - (address + done) % smallest_page);
    const iovec to{&into[done], size};
    const iovec from{reinterpret_cast<void*>(address + done), size};
    // Not the C library's function, which a sanitizer replaces.
    if (syscall(SYS_process_vm_readv, gettid(), &to, 1, &from, 1, 0) <= 0) break;
    done += size;
  }
  return done;
}

std::optional<BlockedThread> snapshot_if_blocked(pid_t thread) {
  // "running", or the call's number, its arguments if any, the stack pointer and the instruction.
  const std::string line = task_file(thread, "syscall");
  const std::size_t last = line.rfind(' ');
  if (last == std::string::npos) return std::nullopt;
  BlockedThread blocked;
  blocked.system_call = std::strtol(line.c_str(), nullptr, 10);
  auto& [registers, stack, time_ns] = blocked.snapshot;
  stack_register(registers) = std::strtoll(&line[line.rfind(' ', last - 1) + 1], nullptr, 16);
  instruction_register(registers) = std::strtoll(&line[last], nullptr, 16);
  stack.resize(ThreadSnapshot::most_stack_bytes);
  stack.resize(read_memory(blocked.snapshot.stack_pointer(), stack));
  if (stack.empty() || task_file(thread, "syscall") != line) return std::nullopt;
  return blocked;
}

std::optional<ThreadStatus> thread_status(pid_t thread) {
  const std::string status = task_file(thread, "status");
  const std::string figures = task_file(thread, "stat");
  // The second field is the thread's name, which may hold anything. The 14th and 15th are times.
  std::size_t place = figures.rfind(')');
  for (int field = 2; field < 14 && place != std::string::npos; ++field) {
    place = figures.find(' ', place + 1);
  }
  if (status.empty() || place == std::string::npos) return std::nullopt;
  char* next = nullptr;
  return ThreadStatus{.times_blocked = number_after(status, "\nvoluntary_ctxt_switches:"),
                      .user_ticks = std::strtoull(&figures[place], &next, 10),
                      .system_ticks = std::strtoull(next, nullptr, 10),
                      .traced = number_after(status, "\nTracerPid:") != 0,
                      .filtered = number_after(status, "\nSeccomp:") != 0};
}

}  // namespace mpireq::track
