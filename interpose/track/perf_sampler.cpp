#include "interpose/track/perf_sampler.hpp"

#include <asm/perf_regs.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <ctime>

namespace mpireq::track {
namespace {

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

// How PERF_RECORD_SAMPLE begins, as perf_event_open(2) lays it out for the fields that are asked
// for. The stack follows, and then how much of that is filled.
struct PerfRecord {
  perf_event_header header;
  std::uint64_t time;
  std::uint64_t abi;
  std::array<std::uint64_t, register_count> registers;
  std::uint64_t stack_size;
};

perf_event_attr event_for(const PerfSampler::Trigger& trigger) {
  perf_event_attr event{};
  event.size = sizeof event;
  if (trigger.period_ns != 0) {
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_TASK_CLOCK;
  } else {
    event.type = PERF_TYPE_BREAKPOINT;
    event.bp_type = trigger.on_reads ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W;
    event.bp_addr = trigger.address;
    event.bp_len = trigger.length;
  }
  event.sample_period = std::max<std::uint64_t>(trigger.period_ns, 1);
  event.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  event.sample_regs_user = register_mask;
  event.sample_stack_user = trigger.stack_bytes;
  event.use_clockid = event.exclude_kernel = event.exclude_hv = 1;
  event.clockid = CLOCK_MONOTONIC_RAW;
  event.disabled = trigger.most_samples > 0;
  return event;
}

}  // namespace

PerfSampler::PerfSampler(pid_t thread, const Trigger& trigger) : ring_bytes_(trigger.ring_bytes) {
  perf_event_attr event = event_for(trigger);
  const auto file =
      static_cast<int>(syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC));
  void* mapping = file < 0 ? MAP_FAILED
                           : mmap(nullptr, getpagesize() + ring_bytes_, PROT_READ | PROT_WRITE,
                                  MAP_SHARED, file, 0);
  if (mapping == MAP_FAILED) {
    error_ = errno;
  } else {
    page_ = static_cast<perf_event_mmap_page*>(mapping);
    if (trigger.most_samples > 0) ioctl(file, PERF_EVENT_IOC_REFRESH, trigger.most_samples);
  }
  // The mapping keeps the event, and a forked child does not inherit it.
  if (file >= 0) close(file);
}

PerfSampler::~PerfSampler() {
  if (page_) munmap(page_, getpagesize() + ring_bytes_);
}

void PerfSampler::read(std::uint64_t position, void* into, std::size_t size) const {
  const char* ring = reinterpret_cast<const char*>(page_) + getpagesize();
  const std::size_t offset = position % ring_bytes_;
  const std::size_t first = std::min(size, ring_bytes_ - offset);
  std::memcpy(into, ring + offset, first);
  std::memcpy(static_cast<char*>(into) + first, ring, size - first);
}

// Acquire pairs with the kernel, which moves the head once a record is written.
bool PerfSampler::has_next() const {
  return page_->data_tail < std::atomic_ref(page_->data_head).load(std::memory_order_acquire);
}

// Release lets the kernel write over the record.
std::optional<ThreadSnapshot> PerfSampler::next() {
  std::optional<ThreadSnapshot> snapshot;
  while (!snapshot && has_next()) {
    const std::uint64_t start = page_->data_tail;
    PerfRecord record{};
    read(start, &record, sizeof record);
    const std::size_t size = std::max<std::size_t>(record.header.size, sizeof record.header);
    if (std::uint64_t filled = 0; record.header.type == PERF_RECORD_SAMPLE &&
                                  size == sizeof record + record.stack_size + sizeof filled) {
      read(start + size - sizeof filled, &filled, sizeof filled);
      snapshot.emplace().time_ns = record.time;
      set_sampled(snapshot->registers.uc_mcontext, record.registers.data());
      snapshot->stack.resize(std::clamp<std::uint64_t>(filled, 1, record.stack_size));
      read(start + sizeof record, snapshot->stack.data(), snapshot->stack.size());
    }
    std::atomic_ref(page_->data_tail).store(start + size, std::memory_order_release);
  }
  return snapshot;
}

void PerfSampler::discard() {
  std::atomic_ref(page_->data_tail)
      .store(std::atomic_ref(page_->data_head).load(), std::memory_order_release);
}

}  // namespace mpireq::track
