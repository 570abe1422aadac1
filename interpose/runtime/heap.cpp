// A back end's own `new`, which the program never sees. Much of what it gives lasts for ever and is
// known only to the arenas, where LeakSanitizer does not look: it would fail the program for that.
#include <algorithm>
#include <cstdlib>
#include <new>

// Where mpireq itself is sanitized, the sanitizer's `new` must stay.
#ifndef __SANITIZE_ADDRESS__

extern "C" [[gnu::weak, gnu::visibility("default")]] void __lsan_ignore_object(void* memory);

namespace {

void* never_a_leak(void* memory) {
  if (!memory) throw std::bad_alloc();
  if (__lsan_ignore_object) __lsan_ignore_object(memory);
  return memory;
}

}  // namespace

void* operator new(std::size_t size) { return never_a_leak(std::malloc(std::max(size, 1UL))); }

void* operator new(std::size_t size, std::align_val_t alignment) {
  const std::size_t step = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
  return never_a_leak(std::aligned_alloc(step, (size / step + 1) * step));
}

#endif
