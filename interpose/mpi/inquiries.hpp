// Calls that are given handles by value, and so may come from any thread while another waits.
#pragma once

#include "interpose/mpi/intercept.hpp"

namespace mpireq::mpi {

struct Inquiry {
  MPI_Request handle{};
  std::optional<int> count;  // of `handles`, which then stand in for `handle`
  const MPI_Request* handles = nullptr;
  int* flag = nullptr;
  int* index = nullptr;
  int* outcount = nullptr;
  int* indices = nullptr;
  // Partitions: a range, or a list.
  int first = 0;
  int last = -1;
  int length = 0;
  const int* partitions = nullptr;
};

int inspect(const Routine& routine, Caller caller, const Inquiry& arguments, Forward forward);
int ask_complete(const Routine& routine, Caller caller, const Inquiry& arguments, Forward forward);
int make_ready(const Routine& routine, Caller caller, const Inquiry& arguments, Forward forward);
int ask_arrived(const Routine& routine, Caller caller, const Inquiry& arguments, Forward forward);
int mark_complete(const Routine& routine, Caller caller, const Inquiry& arguments, Forward forward);

}  // namespace mpireq::mpi
