// The row of basic types that a datatype stands for.
#pragma once

#include <cstdint>

#include "interpose/mpi/library.hpp"
#include "report/format/state_messages.hpp"

namespace mpireq::check_mode {

struct TypeSignature {
  const state::Signature* signature = nullptr;  // null if not known
  std::uint64_t size = 0;
};

// For any handle, valid or not. It asks MPI only about those that are known to be valid.
TypeSignature signature_of(MPI_Datatype type);

}  // namespace mpireq::check_mode
