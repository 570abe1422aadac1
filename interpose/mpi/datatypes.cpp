#include <array>

#include "interpose/mpi/objects.hpp"

namespace mpireq::mpi {

[[gnu::noinline]] track::DatatypeHandle& learn_datatype(MPI_Datatype handle) {
  std::array<char, MPI_MAX_OBJECT_NAME + 1> name{};
  int length = 0;
  MPI_Count size = 0;
  real.Type_get_name(handle, name.data(), &length);
  real.Type_size_x(handle, &size);
  return track::register_datatype(handle_bits(handle), name.data(), std::max<MPI_Count>(size, 0));
}

track::DatatypeHandle* record_of(MPI_Datatype handle) {
  auto* record = track::handle_registry.find<track::DatatypeHandle>(handle_bits(handle));
  if (record && record->description) return record;
  return predefined_name(handle).empty() ? nullptr : &learn_datatype(handle);
}

const state::Datatype* datatype_of(MPI_Datatype handle) {
  const track::DatatypeHandle* record = record_of(handle);
  return record ? record->description.load() : nullptr;
}

TypeEnvelope envelope_of(MPI_Datatype valid) {
  using Large = int(MPI_Datatype, MPI_Count*, MPI_Count*, MPI_Count*, MPI_Count*, int*);
  static auto* const large = reinterpret_cast<Large*>(find_routine("PMPI_Type_get_envelope_c"));
  TypeEnvelope result;
  auto& [combiner, integers, addresses, large_counts, types] = result;
  if (large) {
    large(valid, &integers, &addresses, &large_counts, &types, &combiner);
    return result;
  }
  std::array<int, 3> sizes{};
  direct.Type_get_envelope(valid, sizes.data(), &sizes[1], &sizes[2], &combiner);
  return {combiner, sizes[0], sizes[1], 0, sizes[2]};
}

}  // namespace mpireq::mpi
