// The arguments of the call that made a datatype.
#pragma once

#include <cstdint>
#include <vector>

#include "interpose/mpi/library.hpp"

namespace mpireq::check_mode {

struct TypeContents {
  explicit TypeContents(MPI_Datatype type);  // which must be valid
  ~TypeContents();
  TypeContents(const TypeContents&) = delete;
  TypeContents& operator=(const TypeContents&) = delete;

  bool is_basic() const;

  int combiner = MPI_COMBINER_NAMED;
  std::vector<std::int64_t> numbers;  // in the order of that call's parameters
  std::vector<MPI_Datatype> types;
};

}  // namespace mpireq::check_mode
