#include "interpose/mpi/last_callback.hpp"

#include "interpose/mpi/library.hpp"
#include "interpose/track/rank.hpp"

namespace mpireq::mpi {
namespace {

int attributes_left = 0;

int copy_nothing(MPI_Comm /*from*/, int /*key*/, void* /*state*/, void* /*value*/, void* /*copy*/,
                 int* copied) {
  *copied = 0;
  return MPI_SUCCESS;
}

int deleted(MPI_Comm /*from*/, int /*key*/, void* /*value*/, void* /*state*/) {
  if (--attributes_left == 0) track::header->finalizing = 1;
  return MPI_SUCCESS;
}

}  // namespace

// MPI_Finalize deletes attributes in the reverse order of their setting, so these go last.
void watch_for_last_callback() {
  int key = 0;
  if (real.Comm_create_keyval(copy_nothing, deleted, &key, nullptr) != MPI_SUCCESS) return;
  attributes_left = runtime::mpi_behaviour.deletes_world_attributes_early ? 2 : 1;
  real.Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  if (attributes_left == 2) real.Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
  real.Comm_free_keyval(&key);
}

}  // namespace mpireq::mpi
