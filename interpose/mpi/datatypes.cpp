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
  if (arguments.made) track::forget_datatype(handle_bits(*arguments.made));
  return forward();
}

}  // namespace mpireq::mpi
