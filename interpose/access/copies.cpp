// The C library's functions on ranges of memory. The linker's --wrap sends the program's calls
// here.
#include "interpose/access/notify.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
extern "C" {

using std::size_t;

#define MPIREQ_WRAP(Result, name, parameters, arguments, accesses) \
  Result __real_##name parameters;                                 \
  Result __wrap_##name parameters {                                \
    accesses;                                                      \
    return __real_##name arguments;                                \
  }
#define MPIREQ_COPIES(size) (MPIREQ_READS(from, size), MPIREQ_WRITES(to, size))

// Each has a second name, for _FORTIFY_SOURCE.
#define MPIREQ_WRAP_WRITER(name, From, accesses)                                           \
  MPIREQ_WRAP(void*, name, (void* to, From from, size_t size), (to, from, size), accesses) \
  MPIREQ_WRAP(void*, __##name##_chk, (void* to, From from, size_t size, size_t room),      \
              (to, from, size, room), accesses)

MPIREQ_WRAP_WRITER(memcpy, const void*, MPIREQ_COPIES(size))
MPIREQ_WRAP_WRITER(mempcpy, const void*, MPIREQ_COPIES(size))
MPIREQ_WRAP_WRITER(memmove, const void*, MPIREQ_COPIES(size))
MPIREQ_WRAP_WRITER(memset, int, MPIREQ_WRITES(to, size))
MPIREQ_WRAP_WRITER(strncpy, const char*, MPIREQ_WRITES(to, size))
MPIREQ_WRAP(char*, strcpy, (char* to, const char* from), (to, from),
            MPIREQ_COPIES(__builtin_strlen(from) + 1))
MPIREQ_WRAP(int, memcmp, (const void* left, const void* right, size_t size), (left, right, size),
            (MPIREQ_READS(left, size), MPIREQ_READS(right, size)))
MPIREQ_WRAP(int, bcmp, (const void* left, const void* right, size_t size), (left, right, size),
            (MPIREQ_READS(left, size), MPIREQ_READS(right, size)))

// Clang calls these from version 16 on.
[[gnu::alias("__wrap_memcpy")]] void* __tsan_memcpy(void* to, const void* from, size_t size);
[[gnu::alias("__wrap_memmove")]] void* __tsan_memmove(void* to, const void* from, size_t size);
[[gnu::alias("__wrap_memset")]] void* __tsan_memset(void* to, int from, size_t size);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
