#include <array>

#include "interpose/mpi/objects.hpp"

namespace mpireq::mpi {
namespace {

// `handle` must be valid.
const state::Datatype& learn(MPI_Datatype handle) {
  std::array<char, MPI_MAX_OBJECT_NAME + 1> name{};
  int length = 0;
  MPI_Count size = 0;
  real.Type_get_name(handle, name.data(), &length);
  real.Type_size_x(handle, &size);
  return track::register_datatype(handle_bits(handle), name.data(), std::max<MPI_Count>(size, 0));
}

}  // namespace

const state::Datatype* datatype_of(MPI_Datatype handle) {
  if (const state::Datatype* known = track::find_datatype(handle_bits(handle))) return known;
  return is_predefined(handle) ? &learn(handle) : nullptr;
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

int reference_datatypes(const Routine& /*routine*/, Caller /*caller*/, TypeChange arguments,
                        Forward forward) {
  const int result = forward();
  const auto reference = [](MPI_Datatype handle) {
    if (is_predefined(handle)) return;
    if (track::find_datatype(handle_bits(handle))) track::reference_datatype(handle_bits(handle));
    learn(handle);
  };
  guarded([&] {
    if (result != MPI_SUCCESS) return;
    for (const MPI_Datatype* handle : {arguments.made, arguments.second}) {
      if (handle) reference(*handle);
    }
    if (!arguments.parts) return;
    std::ranges::for_each(std::span(arguments.parts, envelope_of(arguments.whole).types),
                          reference);
  });
  return result;
}

int learn_datatype(const Routine& /*routine*/, Caller /*caller*/, TypeChange arguments,
                   Forward forward) {
  const int result = forward();
  if (result == MPI_SUCCESS) {
    guarded([&] { learn(arguments.made ? *arguments.made : arguments.named); });
  }
  return result;
}

int free_datatype(const Routine& /*routine*/, Caller /*caller*/, TypeChange arguments,
                  Forward forward) {
  // Before the call: afterwards another thread may have the same handle for a new type.
  if (arguments.made) track::release_datatype(handle_bits(*arguments.made));
  return forward();
}

}  // namespace mpireq::mpi
