// Runs code in a process that has crashed, where any pointer may be bad and any lock held for ever.
#pragma once

namespace mpireq::front {

// Maps the stack that it needs. Returns whether that worked.
bool prepare_protected_runs();

// See Signals::run_protected.
bool run_protected(void (*work)(const void*), const void* argument);

// For the handler of fatal signals. Does not return if this thread is in a protected run.
void abandon_protected_run();

}  // namespace mpireq::front
