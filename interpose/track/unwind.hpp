// Walks the stack with libunwind, and notes how to know the same stack again.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "interpose/track/modules.hpp"
#include "interpose/track/routine.hpp"

namespace mpireq::track {

struct StackWord {
  const std::uintptr_t* place;
  std::uintptr_t value;
};

struct Unwound {
  std::vector<state::Frame> frames;  // innermost first, without MPI's bindings and the tool
  bool truncated = false;
  bool in_signal_handler = false;  // the frames end where one began
  // Rising. Given the same Caller, the stack is the same if these hold the same values, and each
  // can be read if those before it do.
  std::vector<StackWord> words;
};

// A stack that cannot be followed ends early: it always has the direct caller.
Unwound unwind(const Routine& routine, Caller caller, int depth, ModuleCache& modules);

// A copy of the top of a stack, which lay at `address`.
struct StackCopy {
  std::uintptr_t address = 0;
  std::span<const std::byte> bytes;
};

// Of a thread that had these registers: another one, or this one as a signal found it. The frames
// are all but the tool's, and the first is the instruction's address plus one, like a return
// address. What `copy` lacks is read through the kernel, so a bad address only ends the walk,
// which then counts as truncated.
Unwound unwind_from(const ucontext_t& registers, StackCopy copy, int depth, ModuleCache& modules);

struct StackFrame {
  std::uintptr_t return_address;     // into its function
  std::uintptr_t canonical_address;  // DWARF's CFA: the stack pointer of its caller
  std::uintptr_t frame_pointer;      // the register, whatever the function uses it for
};

// The frame of this thread in which an address lies.
std::optional<StackFrame> frame_holding(std::uintptr_t address);

// Whether any of the thread's innermost return addresses is wanted.
bool any_caller(int depth, bool (*wanted)(std::uintptr_t address));

// Drops what libunwind remembers of code that may have been unloaded.
void forget_unwind_tables();

}  // namespace mpireq::track
