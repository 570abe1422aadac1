// The Python frames behind a call from mpi4py. The interpreter's C frames tell a user nothing.
#pragma once

#include <span>
#include <vector>

#include "report/format/state_layout.hpp"

namespace mpireq::track {

struct PythonStack {
  std::vector<state::Frame> frames;  // innermost first
  bool truncated = false;
};

// Uses only calls of CPython's stable ABI, found at run time, so it fits any Python 3. Takes the
// interpreter lock, and gives at least one frame.
PythonStack python_stack(int depth);

// The frames of machine code up to the interpreter's first, and then the Python frames.
std::vector<state::Frame> with_python_frames(std::span<const state::Frame> native,
                                             std::span<const state::Frame> python);

}  // namespace mpireq::track
