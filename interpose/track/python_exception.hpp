// The exception that has ended a Python program.
#pragma once

namespace mpireq::track {

// If this process is the Python interpreter, has it call publish_python_exception() as it begins to
// shut down. By the time that mpi4py finalizes MPI, the exception is gone.
void watch_python_exit();
bool watches_python_exit();

// Publishes Crashed if the program has ended with an uncaught exception. Takes the interpreter
// lock.
void publish_python_exception();

}  // namespace mpireq::track
