#include "interpose/front/signal_frame.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "interpose/front/signal_interface.hpp"

namespace mpireq::front {
namespace {

constexpr std::uintptr_t red_zone = 128;
constexpr std::uintptr_t alignment = 64;  // of the saved vector registers
constexpr std::uintptr_t smallest_page = 4096;

// The kernel reads the mask before it refuses the call, and grows a stack for that as for a fault.
bool is_readable(std::uintptr_t address) {
  constexpr int no_operation = -1;
  constexpr std::size_t mask_bytes = 8;
  syscall(SYS_rt_sigprocmask, no_operation, address, nullptr, mask_bytes);
  return errno != EFAULT;
}

template <class T>
void shift(T*& pointer, std::uintptr_t distance) {
  if (pointer) pointer = reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(pointer) + distance);
}

// A frame has one pointer into itself.
void relocate(ucontext_t& context, std::uintptr_t distance) {
#if defined(__x86_64__)
  shift(context.uc_mcontext.fpregs, distance);
#else
  struct Record {
    std::uint32_t magic, size;
    void* data;  // of an extra_context
  };
  constexpr std::uint32_t extra_context = 0x4558'5401;
  for (unsigned char* place = context.uc_mcontext.__reserved;;) {
    auto& record = *reinterpret_cast<Record*>(place);
    if (record.magic == extra_context) shift(record.data, distance);
    if (record.magic == 0) return;
    place += record.size;
  }
#endif
}

}  // namespace

SignalFrame::SignalFrame(std::uintptr_t start, [[maybe_unused]] const siginfo_t& info,
                         const ucontext_t& context)
    : context_(context), start_(start) {
#if defined(__x86_64__)
  const bool from_kernel = reinterpret_cast<std::uintptr_t>(&context) == start + sizeof(void*);
#else
  const bool from_kernel = reinterpret_cast<std::uintptr_t>(&info) == start;
#endif
  const auto bottom = reinterpret_cast<std::uintptr_t>(context.uc_stack.ss_sp);
  const std::size_t size = context.uc_stack.ss_size;
  const std::uintptr_t interrupted = stack_pointer_of(context);
  if (!from_kernel || start - bottom >= size || interrupted - bottom <= size) return;
  size_ = bottom + size - start;
  distance_ = (interrupted - red_zone - size_ - start) & ~(alignment - 1);
}

bool SignalFrame::fits_on_interrupted_stack() const {
  const std::uintptr_t copy = start_ + distance_;
  for (std::size_t offset = 0; offset < size_; offset += smallest_page) {
    if (!is_readable(copy + offset)) return false;
  }
  return is_readable(copy + size_ - sizeof(void*));
}

// Word by word, since a sanitizer's memcpy would object to the old frames that lay there.
[[gnu::no_sanitize_address]] std::uintptr_t SignalFrame::copy_to_interrupted_stack() const {
  const auto* from = reinterpret_cast<const std::uintptr_t*>(start_);
  auto* to = reinterpret_cast<volatile std::uintptr_t*>(start_ + distance_);
  for (std::size_t word = 0; word < size_ / sizeof *from; ++word) to[word] = from[word];
  relocate(*reinterpret_cast<ucontext_t*>(reinterpret_cast<std::uintptr_t>(&context_) + distance_),
           distance_);
  return distance_;
}

}  // namespace mpireq::front
