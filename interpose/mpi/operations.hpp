// One-sided and file operations, and whatever else blocks or creates a request.
#pragma once

#include "interpose/mpi/intercept.hpp"

namespace mpireq::mpi {

struct Data {
  const void* buffer = nullptr;
  MPI_Count count = 0;
  std::optional<MPI_Datatype> type;
};

struct Operation {
  std::optional<MPI_Comm> communicator;
  std::optional<MPI_Win> window;
  std::optional<MPI_File> file;
  std::optional<int> target;
  Data data;
  Data result;  // of a get-accumulate
  std::optional<MPI_Op> reduction;
  int* flag = nullptr;
  MPI_Request* request = nullptr;
};

int operation(const Routine& routine, Caller caller, const Operation& arguments, Forward forward);

}  // namespace mpireq::mpi
