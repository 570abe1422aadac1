// The Python frames behind a call from mpi4py. The interpreter's C frames tell a user nothing.
#pragma once

#include <vector>

#include "report/format/state_layout.hpp"

namespace mpireq::track {

struct PythonStack {
  std::vector<state::Frame> frames;  // innermost first; at least one
  bool truncated = false;
};

// Uses only calls of CPython's stable ABI, found at run time, so it fits any Python 3.
PythonStack python_stack(int depth);

}  // namespace mpireq::track
