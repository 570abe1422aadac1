// libmpireq-access.a: the functions that code compiled with -fsanitize=thread calls. Each file of
// the program gets its own hidden copy, so that those calls are direct. It needs libc alone.
#pragma once

#include "interpose/front/access_interface.hpp"

namespace mpireq::access {

// libmpireq.so's or, without that, one whose range stays empty.
[[gnu::visibility("hidden")]] extern front::Accesses* accesses;

// The return address is only looked at if it is needed.
[[gnu::always_inline]] inline void notify(const volatile void* memory, std::size_t size,
                                          bool writes) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  const front::Accesses& range = *accesses;
  if (address < range.high.load(std::memory_order_acquire)) [[unlikely]] {
    if (address + size <= range.low.load(std::memory_order_relaxed)) return;
    range.listener(address, size, writes, __builtin_return_address(0));
  }
}

}  // namespace mpireq::access

// In the body of a function that the program calls.
#define MPIREQ_READS(memory, size) ::mpireq::access::notify(memory, size, false)
#define MPIREQ_WRITES(memory, size) ::mpireq::access::notify(memory, size, true)
