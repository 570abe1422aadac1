// The C library's function that one of the front's stands before.
#pragma once

#include <dlfcn.h>

// Declares next_NAME(). It is looked up at load time, as a signal handler may not call dlsym, or
// else by the first call, which may come from a constructor that runs before ours.
#define MPIREQ_NEXT_FUNCTION(name, Signature)                            \
  namespace {                                                            \
  void* found_##name = dlsym(RTLD_NEXT, #name);                          \
  auto next_##name() {                                                   \
    using Function = Signature;                                          \
    void* found = found_##name ? found_##name : dlsym(RTLD_NEXT, #name); \
    return reinterpret_cast<Function*>(found);                           \
  }                                                                      \
  }
