/* Names parts of a run, such as its set-up and its solve, so that their times are shown apart. C99.
 *
 * A program needs no link flag, and without libmpireq.so these do nothing. Each thread has its own
 * regions, which may lie within each other. */
#ifndef MPIREQ_REGIONS_H
#define MPIREQ_REGIONS_H

#include <dlfcn.h>
#include <string.h>

static inline void mpireq_detail_region(const char* name) {
  static void* found; /* its own address if there is none */
  void (*mark)(const char*);
  void* address = __atomic_load_n(&found, __ATOMIC_RELAXED);
  if (!address) {
    address = dlsym(NULL, "mpireq_region");
    if (!address) address = (void*)&found;
    __atomic_store_n(&found, address, __ATOMIC_RELAXED);
  }
  if (address == (void*)&found) return;
  memcpy(&mark, &address, sizeof mark);
  mark(name);
}

/* The name is copied. */
static inline void mpireq_region_begin(const char* name) { mpireq_detail_region(name ? name : ""); }

/* Ends the thread's innermost region. */
static inline void mpireq_region_end(void) { mpireq_detail_region(NULL); }

#ifdef __cplusplus
namespace mpireq {

/* A region that lasts to the end of the scope. */
class Region {
 public:
  explicit Region(const char* name) { mpireq_region_begin(name); }
  ~Region() { mpireq_region_end(); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
};

}  // namespace mpireq
#endif

#endif
