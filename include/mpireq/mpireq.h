/* Asks what an MPI_Request is. C99.
 *
 * A program needs no link flag: the queries find libmpireq.so if it is loaded, and return
 * MPIREQ_ERR_NOT_LOADED if not. They may be called from any thread, on any copy of a live handle,
 * and never call MPI on the request. A handle that is not a live request is MPIREQ_KIND_UNKNOWN. */
#ifndef MPIREQ_MPIREQ_H
#define MPIREQ_MPIREQ_H

#include <dlfcn.h>
#include <mpi.h>
#include <string.h>

#include "info.h"
#include "kinds.h"
#include "regions.h"

static inline int mpireq_detail_query(MPI_Request request, int how, mpireq_info* info) {
  static void* found;
  int (*query)(uint64_t, int, mpireq_info*, size_t);
  void* address = __atomic_load_n(&found, __ATOMIC_RELAXED);
  uint64_t handle = sizeof(MPI_Request) == 4 ? (uint32_t)(uintptr_t)request : (uintptr_t)request;
  memset(info, 0, sizeof *info);
  info->routine = "";
  if (!address) {
    /* A null handle is RTLD_DEFAULT, which strict C99 hides. Unlike a weak symbol, this works in
     * programs that are not position-independent. */
    address = dlsym(NULL, "mpireq_query");
    if (!address) return MPIREQ_ERR_NOT_LOADED;
    __atomic_store_n(&found, address, __ATOMIC_RELAXED);
  }
  memcpy(&query, &address, sizeof query);
  return query(handle, how, info, sizeof *info);
}

/* Sets *kind to MPIREQ_KIND_ISEND and so on; to MPIREQ_KIND_UNKNOWN on failure. */
static inline int mpireq_request_kind(MPI_Request request, int* kind) {
  mpireq_info info;
  int result;
  if (!kind) return MPIREQ_ERR_ARG;
  result = mpireq_detail_query(request, 0, &info);
  *kind = info.kind;
  return result;
}

/* Sets *flavor to MPIREQ_FLAVOR_BASIC and so on; to MPIREQ_FLAVOR_UNKNOWN on failure. */
static inline int mpireq_request_flavor(MPI_Request request, int* flavor) {
  int result = mpireq_request_kind(request, flavor);
  if (flavor) *flavor = mpireq_kind_flavor(*flavor);
  return result;
}

/* Fills *info. MPI gives one handle value to many requests that complete at once, so in a program
 * that calls this, mpireq gives each of those a value of its own, which costs a little time. */
static inline int mpireq_request_info(MPI_Request request, mpireq_info* info) {
  /* This ELF note tells mpireq so before the first request is made. */
  __asm__ __volatile__(
      ".pushsection .note.mpireq,\"a\",%note\n"
      ".balign 4\n.long 7,0,1\n.asciz \"mpireq\"\n.balign 4\n"
      ".popsection");
  return info ? mpireq_detail_query(request, MPIREQ_QUERY_DETAILS, info) : MPIREQ_ERR_ARG;
}

#endif
