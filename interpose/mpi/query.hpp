// Answers the queries of <mpireq/mpireq.h>.
#pragma once

#include <mpireq/info.h>

#include <cstdint>

namespace mpireq::mpi {

int query(std::uint64_t handle, int how, mpireq_info* info);

// Whether any loaded file calls mpireq_request_info, which leaves an ELF note.
bool program_asks_for_details();

}  // namespace mpireq::mpi
