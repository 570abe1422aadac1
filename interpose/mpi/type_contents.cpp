#include "interpose/mpi/type_contents.hpp"

namespace mpireq::mpi {
bool TypeContents::makes_basic(int combiner) {
  return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
         combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

TypeContents::TypeContents(MPI_Datatype type) {
  using Large = int(MPI_Datatype, MPI_Count, MPI_Count, MPI_Count, MPI_Count, int*, MPI_Aint*,
                    MPI_Count*, MPI_Datatype*);
  static auto* const get_large = reinterpret_cast<Large*>(find_routine("PMPI_Type_get_contents_c"));
  const TypeEnvelope sizes = envelope_of(type);
  combiner = sizes.combiner;
  if (is_basic()) return;
  std::vector<int> integers(sizes.integers);
  std::vector<MPI_Aint> addresses(sizes.addresses);
  std::vector<MPI_Count> large(sizes.large_counts);
  numbers.reserve(integers.size() + addresses.size() + large.size());
  types.resize(sizes.types);
  if (get_large) {
    get_large(type, sizes.integers, sizes.addresses, sizes.large_counts, sizes.types,
              integers.data(), addresses.data(), large.data(), types.data());
  } else {
    direct.Type_get_contents(type, static_cast<int>(sizes.integers),
                             static_cast<int>(sizes.addresses), static_cast<int>(sizes.types),
                             integers.data(), addresses.data(), types.data());
  }
  numbers.assign(integers.begin(), integers.end());
  numbers.insert(numbers.end(), addresses.begin(), addresses.end());
  // Only in the two array types do integers come before large counts, and also after.
  const int before = combiner == MPI_COMBINER_SUBARRAY ? 1
                     : combiner == MPI_COMBINER_DARRAY ? 3
                                                       : 0;
  numbers.insert(numbers.begin() + before, large.begin(), large.end());
}

TypeContents::~TypeContents() {
  for (MPI_Datatype& type : types) {
    if (!makes_basic(envelope_of(type).combiner)) direct.Type_free(&type);
  }
}

}  // namespace mpireq::mpi
