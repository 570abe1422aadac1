#include "interpose/front/signal_stacks.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "interpose/front/next_function.hpp"

namespace mpireq::front {
namespace {

// Any handler of the program's with SA_ONSTACK runs there too. Untouched pages cost nothing.
constexpr std::size_t stack_bytes = std::size_t{1} << 20;
constexpr std::size_t guard_bytes = 65'536;

constinit std::atomic<bool> providing;
pthread_key_t key;
// Of a thread that has ended. To map and unmap one for each would cost half a thread's start.
constinit std::atomic<void*> spare_stack;
[[gnu::tls_model("initial-exec")]] constinit thread_local void* own_stack = nullptr;

// Lies at the bottom of a new thread's signal stack.
struct ThreadStart {
  void* (*function)(void*);
  void* argument;
};

void unmap_stack(void* bottom) {
  munmap(static_cast<std::byte*>(bottom) - guard_bytes, guard_bytes + stack_bytes);
}

stack_t current_stack() {
  stack_t stack{};
  syscall(SYS_sigaltstack, nullptr, &stack);
  return stack;
}

void release_stack(void* bottom) {
  const stack_t none{.ss_flags = SS_DISABLE};
  if (current_stack().ss_sp == bottom && syscall(SYS_sigaltstack, &none, nullptr) != 0) return;
  own_stack = nullptr;
  if (void* older = spare_stack.exchange(bottom)) unmap_stack(older);
}

[[gnu::noinline]] void use_stack(void* bottom) {
  if ((current_stack().ss_flags & SS_DISABLE) == 0 || pthread_setspecific(key, bottom) != 0) {
    return unmap_stack(bottom);
  }
  own_stack = bottom;
  const stack_t stack{.ss_sp = bottom, .ss_size = stack_bytes};
  syscall(SYS_sigaltstack, &stack, nullptr);
}

void* spare_or_new_stack() {
  void* spare = spare_stack.exchange(nullptr);
  return spare ? spare : map_stack().ss_sp;
}

void* start_thread(void* bottom) {
  const auto [function, argument] = *static_cast<ThreadStart*>(bottom);
  use_stack(bottom);
  return function(argument);
}

}  // namespace

stack_t map_stack() {
  const int error = errno;
  void* memory = mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory != MAP_FAILED) mprotect(memory, guard_bytes, PROT_NONE);
  errno = error;
  if (memory == MAP_FAILED) return {};
  return {.ss_sp = static_cast<std::byte*>(memory) + guard_bytes, .ss_size = stack_bytes};
}

void start_providing_signal_stacks() {
  if (pthread_key_create(&key, release_stack) != 0) return;
  providing = true;
  if (void* bottom = map_stack().ss_sp) use_stack(bottom);
}

bool is_our_signal_stack(const stack_t& stack) { return own_stack && stack.ss_sp == own_stack; }

MPIREQ_NEXT_FUNCTION(pthread_create, decltype(pthread_create))
extern "C" [[gnu::visibility("default")]] int hook_pthread_create(pthread_t*, const pthread_attr_t*,
                                                                  void* (*)(void*),
                                                                  void*) asm("pthread_create");
int hook_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                        void* (*function)(void*), void* argument) {
  if (void* bottom = providing ? spare_or_new_stack() : nullptr) {
    *static_cast<ThreadStart*>(bottom) = {function, argument};
    if (next_pthread_create()(thread, attributes, start_thread, bottom) == 0) return 0;
    unmap_stack(bottom);  // It may have taken the last of the memory.
  }
  return next_pthread_create()(thread, attributes, function, argument);
}

// Some runtimes set up a stack of their own only if they find none.
MPIREQ_NEXT_FUNCTION(sigaltstack, int(const stack_t*, stack_t*))
extern "C" [[gnu::visibility("default")]] int hook_sigaltstack(const stack_t*,
                                                               stack_t*) asm("sigaltstack");
int hook_sigaltstack(const stack_t* stack, stack_t* previous) {
  const int result = next_sigaltstack()(stack, previous);
  if (result == 0 && previous && is_our_signal_stack(*previous)) {
    *previous = {.ss_flags = SS_DISABLE};
  }
  return result;
}

}  // namespace mpireq::front
