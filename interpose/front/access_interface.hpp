// All that libmpireq-access.a and libmpireq.so know of each other. Programs have the former linked
// in, so this never changes but at its end.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace mpireq::front {

struct Accesses {
  // An access that touches no byte from `low` up to `high` need not be told.
  std::atomic<std::uintptr_t> low, high;
  // Set before `high` is. `next_instruction` is in the program's code.
  void (*listener)(std::uintptr_t address, std::size_t size, bool writes, void* next_instruction);
  std::atomic<bool> is_instrumented;
};

inline constexpr const char* accesses_symbol = "mpireq_accesses";

}  // namespace mpireq::front
