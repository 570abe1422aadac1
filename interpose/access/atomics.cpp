#include "interpose/access/atomics.hpp"

#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier): the compilers choose these names
MPIREQ_ATOMICS(8, std::uint8_t)
MPIREQ_ATOMICS(16, std::uint16_t)
MPIREQ_ATOMICS(32, std::uint32_t)
MPIREQ_ATOMICS(64, std::uint64_t)

extern "C" void __tsan_atomic_thread_fence(int /*order*/) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
extern "C" void __tsan_atomic_signal_fence(int /*order*/) {}
// NOLINTEND(bugprone-reserved-identifier)
