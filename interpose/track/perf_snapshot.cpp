#include "interpose/track/perf_snapshot.hpp"

#include <asm/perf_regs.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace mpireq::track {
namespace {

// Room for one sample, and a power of two pages of any size up to 64 KiB.
constexpr std::size_t ring_bytes = 65'536;

#if defined(__x86_64__)
// The kernel's first registers, from PERF_REG_X86_AX, and then those from PERF_REG_X86_R8.
constexpr std::array sampled_registers{REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
                                       REG_RBP, REG_RSP, REG_RIP, REG_R8,  REG_R9,  REG_R10,
                                       REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
constexpr std::uint64_t register_mask = 0x1ffU << PERF_REG_X86_AX | 0xffU << PERF_REG_X86_R8;
constexpr std::size_t register_count = sampled_registers.size();

void set_sampled(mcontext_t& context, const std::uint64_t* values) {
  for (const int which : sampled_registers) context.gregs[which] = static_cast<greg_t>(*values++);
}
#elif defined(__aarch64__)
constexpr std::size_t register_count = PERF_REG_ARM64_PC + 1;
constexpr std::uint64_t register_mask = (std::uint64_t{1} << register_count) - 1;

void set_sampled(mcontext_t& context, const std::uint64_t* values) {
  std::copy_n(values, PERF_REG_ARM64_SP, context.regs);
  context.sp = values[PERF_REG_ARM64_SP];
  context.pc = values[PERF_REG_ARM64_PC];
}
#endif

// PERF_RECORD_SAMPLE, as perf_event_open(2) lays it out for the fields that are asked for.
struct PerfRecord {
  perf_event_header header;
  std::uint64_t abi;
  std::array<std::uint64_t, register_count> registers;
  std::uint64_t stack_size;
  std::array<std::byte, ThreadSnapshot::most_stack_bytes> stack;
  std::uint64_t stack_filled;
};

std::size_t perf_mapping_bytes() { return getpagesize() + ring_bytes; }

}  // namespace

PerfSnapshot::PerfSnapshot(pid_t thread) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_TASK_CLOCK;
  event.sample_period = 100'000;  // nanoseconds
  event.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  event.sample_regs_user = register_mask;
  event.sample_stack_user = ThreadSnapshot::most_stack_bytes;
  event.disabled = event.exclude_kernel = event.exclude_hv = 1;
  const auto file =
      static_cast<int>(syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC));
  if (file < 0) return;
  void* mapping = mmap(nullptr, perf_mapping_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapping != MAP_FAILED) {
    mapping_ = mapping;
    ioctl(file, PERF_EVENT_IOC_REFRESH, 1);  // one sample, and then it turns itself off
  }
  close(file);  // The mapping keeps the event, and a forked child does not inherit it.
}

PerfSnapshot::~PerfSnapshot() {
  if (mapping_) munmap(mapping_, perf_mapping_bytes());
}

std::optional<ThreadSnapshot> PerfSnapshot::result() const {
  // Acquire pairs with the kernel, which moves the head once the record is written.
  auto& head = static_cast<perf_event_mmap_page*>(mapping_)->data_head;
  if (std::atomic_ref(head).load(std::memory_order_acquire) < sizeof(PerfRecord)) return {};
  const auto& record =
      *reinterpret_cast<const PerfRecord*>(static_cast<const char*>(mapping_) + getpagesize());
  if (record.header.type != PERF_RECORD_SAMPLE || record.header.size != sizeof record) return {};
  ThreadSnapshot snapshot;
  set_sampled(snapshot.registers.uc_mcontext, record.registers.data());
  const auto stack =
      std::span(record.stack).first(std::min(record.stack_filled, record.stack.size()));
  snapshot.stack.assign(stack.begin(), stack.end());
  return snapshot;
}

}  // namespace mpireq::track
