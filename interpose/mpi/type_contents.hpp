// What a datatype is made of, worked out from the calls that made it. It is kept in its record.
#pragma once

#include <cstdint>
#include <vector>

#include "interpose/mpi/objects.hpp"

namespace mpireq::mpi {

struct TypeContents {
  explicit TypeContents(MPI_Datatype type);  // which must be valid
  ~TypeContents();
  TypeContents(const TypeContents&) = delete;
  TypeContents& operator=(const TypeContents&) = delete;

  static bool makes_basic(int combiner);
  bool is_basic() const { return makes_basic(combiner); }

  int combiner = MPI_COMBINER_NAMED;
  std::vector<std::int64_t> numbers;  // in the order of that call's parameters
  std::vector<MPI_Datatype> types;
};

// Adds `count` elements, from element `first` of `buffer` on. Adds nothing for a handle that may be
// no datatype.
void add_elements(track::Footprint& footprint, const void* buffer, MPI_Datatype type,
                  std::int64_t count, std::int64_t first = 0);

// Its span is 0 for a handle that may be no datatype.
track::Outline outline_of(MPI_Datatype type);

// The row of basic types that a datatype stands for.
// For any handle, valid or not; null if it is not known.
const track::Signature* signature_of(MPI_Datatype type);
track::SignatureHash signature_hash_of(MPI_Datatype type);

}  // namespace mpireq::mpi
