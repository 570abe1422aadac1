// A name that all ranks of one MPI_COMM_WORLD agree on, without sending a message.
#pragma once

#include <string>

namespace mpireq::runtime {

// Ten hexadecimal digits. The first call must come after MPI has started, which may itself set the
// launcher's variables.
const std::string& job_name();

std::string host_name();

}  // namespace mpireq::runtime
