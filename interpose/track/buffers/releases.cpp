#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/hash.hpp"
#include "interpose/runtime/mpi_libraries.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/track/buffers/allocations.hpp"
#include "interpose/track/buffers/buffers.hpp"
#include "interpose/track/buffers/contents.hpp"
#include "interpose/track/buffers/heap_blocks.hpp"
#include "interpose/track/faults.hpp"

namespace mpireq::track {
namespace {

using runtime::Image;

std::atomic<bool> in_forked_child;
std::atomic<std::uint64_t> loads_seen;
thread_local bool in_hook = false;

bool is_listening() {
  return any_memory_in_use() && !in_forked_child && !in_hook && !runtime::Mutex::is_held_here() &&
         header->end == state::End::running && !gave_up;
}

// Null if MPI's bindings are releasing memory of their own.
const state::Site* site_of(const Routine& routine, Caller caller) {
  ModuleCache modules;
  if (owner(modules.frame(caller.return_address)) == Owner::binding) return nullptr;
  const auto stack = unwind(routine, caller, runtime::options().stack_depth, modules);
  return &intern_site(routine, stack.frames, stack.truncated);
}

void releasing(const Routine& routine, Caller caller, void* memory, std::size_t size,
               bool for_good = false) {
  const auto begin = reinterpret_cast<std::intptr_t>(memory);
  if (begin <= 0 || size > static_cast<std::size_t>(INT64_MAX - begin)) return;
  const Release release{begin, begin + static_cast<std::int64_t>(size), for_good};
  guarded([&] {
    if (!is_in_use(release)) return;
    const runtime::ErrnoAndCancelGuard guard;
    in_hook = true;
    guarded([&] { memory_released(release, site_of(routine, caller)); });
    in_hook = false;
  });
}

// operator delete and Fortran's deallocate end here too.
void free_hook(void* memory) {
  static constexpr Routine routine{"free", 0, 0};
  if (memory && is_listening()) {
    releasing(routine, MPIREQ_CALLER, memory, malloc_usable_size(memory), true);
  }
  remove_heap_block(memory);
  std::free(memory);
}

// Even if the block stays where it is: with other sizes it will move.
void* realloc_hook(void* memory, std::size_t size) {
  static constexpr Routine routine{"realloc", 0, 0};
  if (memory && is_listening())
    releasing(routine, MPIREQ_CALLER, memory, malloc_usable_size(memory));
  return reallocate(memory, size, __builtin_return_address(0));
}

template <class Result>
Result remapped(Result result) {
  forget_readable_pages();
  return result;
}

int munmap_hook(void* memory, std::size_t size) {
  static constexpr Routine routine{"munmap", 0, 0};
  if (is_listening()) releasing(routine, MPIREQ_CALLER, memory, size);
  return remapped(munmap(memory, size));
}

void* mmap_hook(void* at, std::size_t size, int protection, int flags, int file, off_t offset) {
  return remapped(mmap(at, size, protection, flags, file, offset));
}

int mprotect_hook(void* memory, std::size_t size, int protection) {
  return remapped(mprotect(memory, size, protection));
}

std::vector<Hook> make_hooks() {
  pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
  const auto hook = [](const char* name, auto* listener, const char* same_as = nullptr) {
    return Hook{name, reinterpret_cast<void*>(listener), own_import(same_as ? same_as : name)};
  };
  std::vector hooks{hook("free", free_hook),     hook("realloc", realloc_hook),
                    hook("munmap", munmap_hook), hook("mprotect", mprotect_hook),
                    hook("mmap", mmap_hook),     hook("mmap64", mmap_hook, "mmap")};
  const auto allocator = Image::containing(hooks[0].target);
  if (!allocator || !allocator->contains(runtime::bits(own_import("malloc_usable_size")))) {
    note("the allocator has no malloc_usable_size, so free and realloc are not checked");
    hooks.erase(hooks.begin(), hooks.begin() + 2);
    return hooks;
  }
  std::ranges::copy(allocation_hooks(), std::back_inserter(hooks));
  return hooks;
}

enum class Treatment : std::uint8_t { none, removals, all };

// Allocators and MPI's transports map memory with locks held that a hook may be waiting for.
Treatment treatment_of(const Image& image, const std::vector<Hook>& hooks) {
  const std::string_view name = image.name().substr(image.name().rfind('/') + 1);
  const Owner whose = owner(ModuleCache().frame(image.begin() + 1));
  if (whose == Owner::tool ||
      runtime::begins_with_any(name, std::array{"libmpireq.", "ld-linux", "linux-vdso."})) {
    return Treatment::none;
  }
  const auto defines = [&](const Hook& hook) {
    return !hook.name.starts_with("_Z") && image.contains(runtime::bits(hook.target));
  };
  return whose == Owner::mpi || runtime::begins_with_any(name, runtime::transport_files) ||
                 std::ranges::any_of(hooks, defines) ||
                 image.contains(runtime::bits(own_import("free")))
             ? Treatment::removals
             : Treatment::all;
}

// Returns whether it could free memory unseen until now.
bool hook_image(const Image& image, const std::vector<Hook>& hooks) {
  bool frees = false;
  image.each_import([&](const Image::Import& import) {
    const auto hook = std::ranges::find(hooks, import.name, &Hook::name);
    // Until its first use, an import leads into its own file.
    if (hook != hooks.end() &&
        (*import.place == hook->target || image.contains(runtime::bits(*import.place)))) {
      image.redirect(import, hook->listener);
      frees |= import.name == "free" || import.name == "realloc";
    }
  });
  return frees;
}

}  // namespace

bool hook_new_files() {
  static constinit std::mutex hooking;
  static std::uint64_t unloads_seen = 0;
  if (loads_seen == Image::loads()) return true;
  const std::unique_lock lock(hooking, std::try_to_lock);
  if (!lock) return false;

  const runtime::ErrnoAndCancelGuard guard;
  static const auto& hooks = *new auto(make_hooks());
  static const auto& removals = *new auto(removal_hooks());
  const std::uint64_t loads = Image::loads();
  // A file may have come and gone.
  bool missed_frees = std::exchange(unloads_seen, Image::unloads()) != Image::unloads();
  for (const Image& image : Image::all()) {
    // This waits for a file that another thread is still loading, and keeps it loaded.
    void* held =
        dlopen(image.name().empty() ? nullptr : image.name().data(), RTLD_LAZY | RTLD_NOLOAD);
    if (!held) continue;
    const Treatment treatment = treatment_of(image, hooks);
    if (treatment == Treatment::all) missed_frees |= hook_image(image, hooks);
    if (treatment == Treatment::removals) hook_image(image, removals);
    dlclose(held);
  }
  dlerror();
  forget_readable_pages();
  if (missed_frees) remove_all_heap_blocks();
  loads_seen = loads;
  return true;
}

void hook_releases() {
  thread_local unsigned posts = 0;
  if (++posts % 1024 == 0) hook_new_files();
}

std::uint64_t hooked_loads() { return loads_seen; }

}  // namespace mpireq::track
