// libmpireq.so. It needs only libc, and opens nothing until the process first calls MPI.
#include <dlfcn.h>
#include <pthread.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "interpose/front/choose_back_end.hpp"
#include "interpose/front/interface.hpp"
#include "interpose/front/loaded_mpi.hpp"
#include "interpose/front/signals.hpp"

namespace mpireq::front {
namespace {

constexpr const char* names[] = {
#define ROUTINE(name, need) "P" #name,
#include "exported_routines.inc"
#undef ROUTINE
};
constexpr std::size_t count = std::size(names);

// The routines are in falling order of their need for a back end. The essential ones choose it.
// Only those that may be called at any time do not open it.
constexpr std::uint8_t needs[] = {
#define ROUTINE(name, need) need,
#include "exported_routines.inc"
#undef ROUTINE
};
constexpr std::size_t essential_count = std::ranges::count(needs, 2);
constexpr std::size_t opening_count = count - std::ranges::count(needs, 0);

}  // namespace

extern "C" {
[[gnu::visibility("default")]] constinit Accesses mpireq_accesses{};
[[gnu::visibility("hidden")]] extern std::atomic<void*> mpireq_jumps[count][2];
[[gnu::visibility("hidden")]] void mpireq_first_call();
[[gnu::visibility("hidden"),
  gnu::tls_model("initial-exec")]] extern __thread std::uintptr_t mpireq_profiling_caller;
}

namespace {

pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
LoadedMpi mpi;
bool binding = false;  // MPI may call itself while it is asked what it is
bool bound = false;
void* next[count][2];
std::atomic<const BackEnd*> back_end;

const char* name_of(std::size_t routine, std::size_t name) {
  return names[routine] + (name == standard ? 1 : 0);
}

// One line for each host, not for each rank.
bool should_speak() {
  const char* quiet = std::getenv("MPIREQ_QUIET");
  for (const char* yes : {"1", "true", "yes", "on"}) {
    if (quiet && strcasecmp(quiet, yes) == 0) return false;
  }
  for (const char* name : {"MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"}) {
    if (const char* local_rank = std::getenv(name)) return std::strcmp(local_rank, "0") == 0;
  }
  return true;
}

void open_back_end() {
  static Path path;
  if (!choose_back_end(mpi, std::span(next).first(essential_count), path)) {
    if (!should_speak()) return;
    dprintf(STDERR_FILENO,
            "mpireq: no back end for this MPI (%s), so the job runs untracked; to get one, build "
            "mpireq with -DMPIREQ_MPI_COMPILERS=/path/to/its/mpicc\n",
            mpi.version.data());
    return;
  }
  static const Front front{MPIREQ_VERSION_STRING,
                           count,
                           names,
                           mpireq_jumps,
                           next,
                           mpi.library,
                           mpi.version.data(),
                           [] { return mpireq_profiling_caller; },
                           &signals,
                           &mpireq_accesses};
  void* library = dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
  auto* open = reinterpret_cast<Open*>(library ? dlsym(library, open_symbol) : nullptr);
  const char* problem = open ? "it does not fit this libmpireq.so or this MPI" : dlerror();
  if (open) back_end = open(front);
  if (!back_end && should_speak()) {
    dprintf(STDERR_FILENO, "mpireq: cannot use %s (%s), so the job runs untracked\n", path.data(),
            problem);
  }
}

// Later calls then need nothing of the dynamic loader.
void bind_all() {
  for (std::size_t routine = 0; routine < count; ++routine) {
    for (const std::size_t name : {profiling, standard}) {
      void* found = dlsym(RTLD_NEXT, name_of(routine, name));
      if (!found) found = dlsym(mpi.library, name_of(routine, name));
      if (!found) break;
      next[routine][name] = found;
      if (routine >= opening_count) mpireq_jumps[routine][name] = found;
    }
  }
  open_back_end();
}

void look_for_mpi(bool open) {
  const int error = errno;
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  pthread_mutex_lock(&mutex);
  if (!bound && !std::exchange(binding, true)) {
    mpi = find_mpi();
    if (mpi.library) withdraw_absent_routines(mpi.library);
    bound = open && mpi.library;
    if (bound) bind_all();
    binding = false;
  }
  pthread_mutex_unlock(&mutex);
  dlerror();
  pthread_setcancelstate(cancel_state, nullptr);
  errno = error;
}

int answer_no(int* flag) { return *flag = 0; }

}  // namespace

// A jump that the back end has not taken goes where it would have gone without us.
extern "C" [[gnu::used]] void* mpireq_resolve(std::atomic<void*>* jump) {
  const std::size_t position = jump - &mpireq_jumps[0][0];
  const std::size_t routine = position / 2;
  look_for_mpi(routine < opening_count);
  if (*jump != reinterpret_cast<void*>(&mpireq_first_call)) return *jump;

  const char* name = name_of(routine, position % 2);
  if (void* target = next[routine][position % 2]) {
    if (const BackEnd* serving = back_end) serving->before_unwrapped_call(routine, name);
    return *jump = target;
  }
  // MPI's before it has started, a stub library's, as serial builds have, or a program's own
  // fallback.
  void* target = find_elsewhere(name);
  dlerror();
  // A back end may have taken the jump meanwhile.
  void* unresolved = reinterpret_cast<void*>(&mpireq_first_call);
  if (target) return jump->compare_exchange_strong(unresolved, target) ? target : unresolved;
  // A library may find these two by dlsym, to learn whether it runs under MPI.
  for (const char* question : {"MPI_Initialized", "MPI_Finalized"}) {
    if (std::strcmp(name_of(routine, standard), question) == 0)
      return reinterpret_cast<void*>(&answer_no);
  }
  // As the dynamic linker would have done.
  dprintf(STDERR_FILENO, "mpireq: symbol lookup error: no loaded library defines %s\n", name);
  _exit(127);
}

// See <mpireq/info.h>. `size` lets the struct grow in a later release.
extern "C" [[gnu::visibility("default")]] int mpireq_query(std::uint64_t handle, int how,
                                                           mpireq_info* info, std::size_t size) {
  if (!info) return MPIREQ_ERR_ARG;
  if (!back_end) look_for_mpi(true);
  mpireq_info answer{.routine = ""};
  const BackEnd* serving = back_end;
  const int result = serving ? serving->query(handle, how, &answer) : MPIREQ_ERR_NOT_LOADED;
  std::memcpy(info, &answer, std::min(size, sizeof answer));
  return result;
}

// See <mpireq/regions.h>. A null name ends a region.
extern "C" [[gnu::visibility("default")]] void mpireq_region(const char* name) {
  if (!back_end && !bound) look_for_mpi(true);
  if (const BackEnd* serving = back_end) serving->region(name);
}

// AddressSanitizer ends a program in which a library comes before its own, though ours replaces
// none of the allocator.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "verify_asan_link_order=0";
}

// An error handler or a signal handler may jump out of an MPI call. The rank must not then seem to
// wait in that call. The real ones are found beforehand, as a handler may not call dlsym.
#define MPIREQ_LISTEN_TO(name)                                                       \
  namespace {                                                                        \
  void* real_##name = dlsym(RTLD_NEXT, #name);                                       \
  }                                                                                  \
  extern "C" [[gnu::visibility("default")]] void hook_##name(void*, int) asm(#name); \
  void hook_##name(void* place, int value) {                                         \
    if (const BackEnd* serving = back_end) serving->before_longjmp();                \
    void* real = real_##name ? real_##name : dlsym(RTLD_NEXT, #name);                \
    reinterpret_cast<void (*)(void*, int)>(real)(place, value);                      \
  }
MPIREQ_LISTEN_TO(longjmp)
MPIREQ_LISTEN_TO(_longjmp)
MPIREQ_LISTEN_TO(siglongjmp)
MPIREQ_LISTEN_TO(__longjmp_chk)

// Once a library is unloaded another may take its addresses, and remembered stacks must go.
extern "C" [[gnu::visibility("default")]] int dlclose(void* library) noexcept {
  static std::atomic<int (*)(void*)> close;
  if (!close) close = reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "dlclose"));
  const int result = close.load()(library);
  if (const BackEnd* serving = back_end) serving->after_dlclose();
  return result;
}

}  // namespace mpireq::front
