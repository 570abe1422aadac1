// Follows the communicators, windows, files and datatypes that the program makes, names and frees.
#pragma once

#include "interpose/mpi/intercept.hpp"
#include "interpose/track/objects.hpp"
#include "report/format/rank_activity.hpp"

namespace mpireq::mpi {

// How the members of a new object can agree on its id without a message.
enum class Origin : std::uint8_t {
  copy,    // the parent's group, made by the parent's n-th collective
  part,    // the same, with a group of its own
  group,   // the n-th made from this group with this tag
  bridge,  // the n-th made between these two groups
};

struct Derivation {
  Origin origin = Origin::copy;
  MPI_Comm parent = MPI_COMM_NULL;
  int tag = 0;
  const char* label = nullptr;
  MPI_Comm* communicator = nullptr;
  MPI_Win* window = nullptr;
  MPI_File* file = nullptr;
  MPI_Request* request = nullptr;
};

struct Naming {
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Win window = MPI_WIN_NULL;
  const char* name = nullptr;
};

struct TypeChange {
  MPI_Datatype* made = nullptr;
  MPI_Datatype* second = nullptr;
  MPI_Datatype named = MPI_DATATYPE_NULL;
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  MPI_Datatype* parts = nullptr;  // that it was made of
};

// What MPI_Type_get_envelope tells.
struct TypeEnvelope {
  int combiner = MPI_COMBINER_NAMED;
  MPI_Count integers = 0, addresses = 0, large_counts = 0, types = 0;
};

// The large-count form where the library has it: the other refuses a type that was made by one.
TypeEnvelope envelope_of(MPI_Datatype valid);

int derive(const Routine& routine, Caller caller, const Derivation& arguments, Forward forward);
int release(const Routine& routine, Caller caller, const Derivation& arguments, Forward forward);
int name_object(const Routine& routine, Caller caller, const Naming& arguments, Forward forward);
int learn_datatype(const Routine& routine, Caller caller, TypeChange arguments, Forward forward);
int reference_datatypes(const Routine& routine, Caller caller, TypeChange arguments,
                        Forward forward);
int free_datatype(const Routine& routine, Caller caller, TypeChange arguments, Forward forward);

// After MPI_Init: MPI_COMM_WORLD, MPI_COMM_SELF and the parent.
void register_predefined_communicators();

inline int tag_upper_bound = 0;  // 0 if not known

// Never calls MPI on a handle that may be invalid. Null if it is not known.
const state::Datatype* datatype_of(MPI_Datatype handle);

// Records the object that a call is on, and for a collective its place in the object's order.
track::Communicator* describe_object(Scope& scope, state::Object object, std::uint64_t handle);

// In the state's terms, which are the same for every MPI.
inline int plain_peer(int peer) {
  if (peer >= 0) return peer;
  if (peer == MPI_ANY_SOURCE) return format::any;
  return peer == MPI_PROC_NULL ? format::proc_null : format::outside;
}

}  // namespace mpireq::mpi
