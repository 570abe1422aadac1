#include "interpose/track/buffers/allocations.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <malloc.h>

#include <algorithm>
#include <cstdlib>

#include "interpose/runtime/checkers.hpp"
#include "interpose/track/buffers/heap_blocks.hpp"
#include "interpose/track/modules.hpp"
#include "interpose/track/rank.hpp"

namespace mpireq::track {
namespace {

using runtime::Image;

bool keeps_blocks = false;  // set before any hook can run

void* added(void* memory, std::size_t size, Allocator by, const void* return_address) {
  if (keeps_blocks) add_heap_block(memory, size, by, return_address);
  return memory;
}

void* malloc_hook(std::size_t size) {
  return added(std::malloc(size), size, Allocator::malloc, __builtin_return_address(0));
}

void* calloc_hook(std::size_t count, std::size_t size) {
  return added(std::calloc(count, size), count * size, Allocator::calloc,
               __builtin_return_address(0));
}

template <void* (*allocate)(std::size_t, std::size_t)>
void* aligned_hook(std::size_t alignment, std::size_t size) {
  return added(allocate(alignment, size), size, Allocator::aligned, __builtin_return_address(0));
}

int posix_memalign_hook(void** memory, std::size_t alignment, std::size_t size) {
  const int error = posix_memalign(memory, alignment, size);
  if (error == 0) added(*memory, size, Allocator::aligned, __builtin_return_address(0));
  return error;
}

// The C++ library's call of malloc() has added the block. This only puts the program's line to it.
template <bool is_array>
struct NewHook {
  static inline void* (*target)(std::size_t) = nullptr;

  static void* call(std::size_t size) {
    void* memory = target(size);
    set_origin(memory, size, Allocator::operator_new, __builtin_return_address(0));
    return memory;
  }

  static void add_to(std::vector<Hook>& hooks) {
    constexpr const char* name = is_array ? "_Znam" : "_Znwm";
    void* found = dlsym(RTLD_DEFAULT, name);
    const auto image = Image::containing(found);
    const std::string_view file = image ? image->name() : "";
    if (file.find("/libstdc++.") == file.npos && file.find("/libc++") == file.npos) return;
    target = reinterpret_cast<decltype(target)>(found);
    hooks.push_back({name, reinterpret_cast<void*>(call), found});
  }
};

// A program that asks may use all of the block.
std::size_t usable_size_hook(void* memory) {
  remove_heap_block(memory);
  return malloc_usable_size(memory);
}

void removing_free(void* memory) {
  remove_heap_block(memory);
  std::free(memory);
}

void* removing_realloc(void* memory, std::size_t size) {
  remove_heap_block(memory);
  return std::realloc(memory, size);
}

Hook hook_for(const char* name, auto* listener) {
  return {name, reinterpret_cast<void*>(listener), own_import(name)};
}

}  // namespace

void* own_import(std::string_view name) {
  void* target = nullptr;
  Image::containing(&keeps_blocks)->each_import([&](const Image::Import& import) {
    if (import.name == name) target = *import.place;
  });
  return target;
}

std::vector<Hook> allocation_hooks() {
  std::vector hooks{hook_for("malloc", malloc_hook),
                    hook_for("calloc", calloc_hook),
                    hook_for("aligned_alloc", aligned_hook<aligned_alloc>),
                    hook_for("memalign", aligned_hook<memalign>),
                    hook_for("posix_memalign", posix_memalign_hook),
                    hook_for("malloc_usable_size", usable_size_hook)};
  const auto libc = Image::containing(gnu_get_libc_version());
  const auto in_libc = [&](void* target) { return libc && libc->contains(runtime::bits(target)); };
  if (runtime::under_valgrind || !std::ranges::all_of(hooks, in_libc, &Hook::target) ||
      !in_libc(own_import("free")) || !in_libc(own_import("realloc"))) {
    // These watch the ends of blocks themselves.
    if (!runtime::under_valgrind && !dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size")) {
      note("the allocator is not glibc's, so buffer-size does not check its blocks");
    }
    return {};
  }
  open_heap_blocks();
  keeps_blocks = true;
  NewHook<false>::add_to(hooks);
  NewHook<true>::add_to(hooks);
  return hooks;
}

std::vector<Hook> removal_hooks() {
  if (!keeps_blocks) return {};
  return {hook_for("free", removing_free), hook_for("realloc", removing_realloc)};
}

void* reallocate(void* memory, std::size_t size, const void* return_address) {
  return added(removing_realloc(memory, size), size, Allocator::realloc, return_address);
}

}  // namespace mpireq::track
