#include <dlfcn.h>

#include <cerrno>

#include "interpose/access/notify.hpp"

namespace mpireq::access {
namespace {
constinit front::Accesses nobody_listens{};
}

constinit front::Accesses* accesses = &nobody_listens;

// NOLINTBEGIN(bugprone-reserved-identifier): the compilers choose these names
extern "C" {

// Each instrumented object calls it from a constructor.
void __tsan_init() {
  if (accesses != &nobody_listens) return;
  const int error = errno;
  if (void* found = dlsym(RTLD_DEFAULT, front::accesses_symbol)) {
    accesses = static_cast<front::Accesses*>(found);
    accesses->is_instrumented.store(true);
  } else {
    dlerror();
  }
  errno = error;
}

#define MPIREQ_HOOKS(kind, size)                                               \
  void __tsan_##kind##read##size(void* memory) { MPIREQ_READS(memory, size); } \
  void __tsan_##kind##write##size(void* memory) { MPIREQ_WRITES(memory, size); }
#define MPIREQ_HOOKS_OF_EACH_SIZE(kind) \
  MPIREQ_HOOKS(kind, 1)                 \
  MPIREQ_HOOKS(kind, 2) MPIREQ_HOOKS(kind, 4) MPIREQ_HOOKS(kind, 8) MPIREQ_HOOKS(kind, 16)

MPIREQ_HOOKS_OF_EACH_SIZE()
MPIREQ_HOOKS_OF_EACH_SIZE(unaligned_)
MPIREQ_HOOKS_OF_EACH_SIZE(volatile_)
MPIREQ_HOOKS_OF_EACH_SIZE(unaligned_volatile_)

void __tsan_read_range(void* memory, std::size_t size) { MPIREQ_READS(memory, size); }
void __tsan_write_range(void* memory, std::size_t size) { MPIREQ_WRITES(memory, size); }
void __tsan_vptr_read(void** pointer) { MPIREQ_READS(pointer, sizeof *pointer); }
void __tsan_vptr_update(void** pointer, void* /*value*/) {
  MPIREQ_WRITES(pointer, sizeof *pointer);
}

// What only ThreadSanitizer needs to know.
void __tsan_func_entry(void* /*caller*/) {}
void __tsan_func_exit() {}
void __tsan_acquire(void* /*lock*/) {}
void __tsan_release(void* /*lock*/) {}
void __tsan_ignore_thread_begin() {}
void __tsan_ignore_thread_end() {}
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace mpireq::access
