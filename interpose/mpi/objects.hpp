// Follows the communicators, windows, files and datatypes that the program makes, names and frees.
#pragma once

#include "interpose/mpi/intercept.hpp"
#include "interpose/track/objects.hpp"

namespace mpireq::mpi {

// After MPI_Init: MPI_COMM_WORLD, MPI_COMM_SELF and the parent.
void register_predefined_communicators();

// Records the object that a call is on, and for a collective its place in the object's order.
track::Communicator* describe_object(Scope& scope, state::Object object, std::uint64_t handle);

// In the state's terms, which are the same for every MPI.
inline int plain_peer(int peer) {
  if (peer >= 0) return peer;
  if (peer == MPI_ANY_SOURCE) return format::any;
  return peer == MPI_PROC_NULL ? format::proc_null : format::outside;
}

// These two never call MPI on a handle that may be invalid. Null if it is not known.
track::DatatypeHandle* record_of(MPI_Datatype handle);
const state::Datatype* datatype_of(MPI_Datatype handle);

track::DatatypeHandle& learn_datatype(MPI_Datatype valid);

// What MPI_Type_get_envelope tells.
struct TypeEnvelope {
  int combiner = MPI_COMBINER_NAMED;
  MPI_Count integers = 0, addresses = 0, large_counts = 0, types = 0;
};

// The large-count form where the library has it: the other refuses a type that was made by one.
TypeEnvelope envelope_of(MPI_Datatype valid);

}  // namespace mpireq::mpi
