#include "interpose/runtime/checkers.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <algorithm>

#include "interpose/runtime/hash.hpp"
#include "interpose/runtime/image.hpp"

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define RUNNING_ON_VALGRIND 0
#define VALGRIND_DISABLE_ERROR_REPORTING (void)0
#define VALGRIND_ENABLE_ERROR_REPORTING (void)0
#define VALGRIND_MAKE_MEM_DEFINED(place, size) 0
#endif

namespace mpireq::runtime {
namespace {

// ThreadSanitizer sees our calls of memcpy and the like, but not the atomic operations that order
// them. So they go straight to the C library, except those that it needs to follow the process.
void bypass_thread_sanitizer() {
  const auto sanitizer = Image::containing(dlsym(RTLD_DEFAULT, "__tsan_init"));
  const auto own = Image::containing(&under_valgrind);
  void* libc = sanitizer && own ? dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (!libc) return;
  own->each_import([&](const Image::Import& import) {
    constexpr std::string_view followed[] = {"pthread_", "sem_",   "dl",      "__cxa_", "__tls_",
                                             "malloc",   "calloc", "realloc", "free",   "aligned_",
                                             "mmap",     "munmap", "mprotect"};
    const auto begins = [&](std::string_view start) { return import.name.starts_with(start); };
    if (!sanitizer->contains(bits(*import.place)) || std::ranges::any_of(followed, begins)) return;
    if (void* plain = dlsym(libc, import.name.data())) own->redirect(import, plain);
  });
}

}  // namespace

void notice_checkers() {
  under_valgrind = RUNNING_ON_VALGRIND != 0;
  bypass_thread_sanitizer();
}

void mute_valgrind(bool muted) {
  if (muted) {
    VALGRIND_DISABLE_ERROR_REPORTING;
  } else {
    VALGRIND_ENABLE_ERROR_REPORTING;
  }
}

std::uint64_t copy_as_defined(const std::uint64_t* place) {
  mute_valgrind(true);
  std::uint64_t copy = *place;
  mute_valgrind(false);
  (void)VALGRIND_MAKE_MEM_DEFINED(&copy, sizeof copy);
  return copy;
}

}  // namespace mpireq::runtime
