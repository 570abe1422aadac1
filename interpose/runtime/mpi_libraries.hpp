// What differs between MPI libraries. Other code asks here, and never for a library's name. What
// differs between their headers is in mpi/library.hpp.
#pragma once

#include <cstdint>
#include <string_view>

namespace mpireq::runtime {

// The defaults are for a library of which only the ABI is known.
struct MpiBehaviour {
  // One handle value serves every kind of request that completes at once.
  bool shares_one_value = false;
  // MPICH 4.0 aborts at about 262,000 requests, and stand-ins must not be what takes a job there.
  std::int64_t most_stand_ins = 50'000;
  // A handle that is an address points to an object of 128 bytes or more.
  bool has_large_requests = false;
  // The top two bits of its own handle are 01 for a built-in object. Under the standard ABI a
  // request is the address of an object that starts with that handle.
  bool marks_built_in_handles = false;
  // MPI_Waitall may end its requests in order, and stop after one that failed (MPICH up to 4.0).
  bool stops_at_failed_request = false;
  // MPI_Finalize can still communicate when it deletes the attributes of MPI_COMM_WORLD.
  bool deletes_world_attributes_early = false;
  // It prints "Fatal error in ROUTINE: CLASS, ..." as one string before it ends the job.
  bool prints_fatal_errors = false;
  // It ends the job if it is asked about an error class that it does not have yet.
  bool refuses_new_error_classes = false;
  // It may end the job if MPI_Wtime or MPI_Wtick is called while it is not initialised.
  bool clock_needs_init = false;
  // Its Fortran bindings may write into a collective's request the arrays to release with it.
  bool bindings_attach_arrays = true;
};

// Under its own ABI or the standard one, and its derivatives.
inline constexpr MpiBehaviour mpich{.has_large_requests = true,
                                    .marks_built_in_handles = true,
                                    .stops_at_failed_request = true,
                                    .deletes_world_attributes_early = true,
                                    .prints_fatal_errors = true,
                                    .clock_needs_init = true,
                                    .bindings_attach_arrays = false};
inline constexpr MpiBehaviour open_mpi{.shares_one_value = true,
                                       .most_stand_ins = INT64_MAX,
                                       .has_large_requests = true,
                                       .refuses_new_error_classes = true};

// Of this process's library, once the back end is open.
inline constinit MpiBehaviour mpi_behaviour;

// Open MPI's own functions: its fatal error handlers, where they end, and where it calls a handler
// for the failed requests of an array.
inline constexpr std::string_view fatal_handler_prefix = "ompi_mpi_errors_";
inline constexpr std::string_view abort_function = "ompi_mpi_abort";
inline constexpr std::string_view failed_requests_function = "ompi_errhandler_request_invoke";

// How the names of files begin.
inline constexpr std::string_view component_files[] = {"mca_", "libmca_common_", "liboshmem."};
inline constexpr std::string_view binding_files[] = {
    "libmpifort", "libmpichfort", "libmpi_mpifh", "libmpi_usempi",
    "libmpi_cxx", "libmpicxx",    "libmpichcxx",  "libmpi_java"};
inline constexpr std::string_view transport_files[] = {"libucm.", "libucs.",      "libuct",
                                                       "libucp.", "libopen-pal.", "libfabric."};

inline bool begins_with_any(std::string_view name, const auto& prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (name.starts_with(prefix)) return true;
  }
  return false;
}

}  // namespace mpireq::runtime
