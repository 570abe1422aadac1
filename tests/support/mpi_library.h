/* Needs _GNU_SOURCE. */
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

/* The MPI library itself, whatever is preloaded: the last loaded one that has MPI's routines. */
static inline void* open_mpi_library(void) {
  void* found = NULL;
  for (const struct link_map* each = _r_debug.r_map; each; each = each->l_next) {
    void* library = dlopen(each->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (library && dlsym(library, "PMPI_Comm_rank")) found = library;
  }
  return found;
}
