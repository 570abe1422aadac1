// A back end's own `new`, which the program never sees. The other forms lead to these.
#include <new>

#include "interpose/track/heap.hpp"

// Where mpireq itself is sanitized, the sanitizer's must stay.
#ifndef __SANITIZE_ADDRESS__
void* operator new(std::size_t size) { return mpireq::track::heap::allocate(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return mpireq::track::heap::allocate(size, static_cast<std::size_t>(alignment));
}

void operator delete(void* memory) noexcept { mpireq::track::heap::release(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  operator delete(memory);
}
#endif
