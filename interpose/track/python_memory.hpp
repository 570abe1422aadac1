// Reads a thread's Python frames from CPython's own structures. That needs no interpreter lock,
// which a stuck thread may hold for ever, and which a library may not expect to wait for.
#pragma once

#include <sys/types.h>

#include "interpose/track/python_stack.hpp"

namespace mpireq::track {

// Whether the process runs a CPython whose structures are known. Until this has said so, the
// functions below find no frames. It may wait for the dynamic loader.
bool find_python_layout();

// Both give none for a thread that runs no Python code.
PythonStack own_python_frames(int depth);
// The thread may change its frames meanwhile, so these are read through the kernel, and checked.
PythonStack python_frames_of(pid_t thread);

}  // namespace mpireq::track
