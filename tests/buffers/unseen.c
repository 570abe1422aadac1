/* Blocks are freed, and larger ones put in their place, by calls that no hook sees. */
#include <dlfcn.h>

#include "send.h"

#ifdef PLUGIN
void* grow(void* block, size_t size) { return realloc(block, size); }
#else
static void* (*volatile own_malloc)(size_t);
static void (*volatile own_free)(void*);

CASE replace(size_t small, size_t large) {
  void* old = malloc(small);
  const uintptr_t address = (uintptr_t)old;
  SEND(old, small, MPI_BYTE);
  own_free(old);
  void* block = own_malloc(large);
  if ((uintptr_t)block != address && !getenv("ASAN_OPTIONS")) abort();
  SEND(block, large, MPI_BYTE);
  own_free(block);
}

int main(int argc, char** argv) {
  own_malloc = malloc;
  own_free = free;
  MPI_Init(&argc, &argv);
  replace(10, 24);
  replace(990, 1000);
  void* block = malloc(10);
  SEND(block, 25, MPI_BYTE);  // heap buffer-size
  for (volatile int size = 10; size <= 900; size += 890) {
    void* (*grow)(void*, size_t) = size > 10 ? dlsym(dlopen(argv[1], RTLD_NOW), "grow") : NULL;
    if (grow) block = grow(block, size);
    SEND(block, size, MPI_BYTE);
  }
  free(block);
  return MPI_Finalize();
}
#endif
