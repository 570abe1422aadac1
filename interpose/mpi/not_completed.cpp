// A call of the Wait or Test family that ended in an error or an exception.
#include "interpose/mpi/completed.hpp"
#include "interpose/mpi/errors.hpp"

namespace mpireq::mpi {

void completion_interrupted(track::Call& call, track::RequestArrayCache& cache,
                            const MPI_Request* handles) {
  call.timing = {};
  sweep_nulled(call, cache, handles);
  // Under the standard ABI, MPICH ends a request well before it writes the handle back.
  for (std::size_t index = 0; index < cache.size(); ++index) {
    track::Request* request = cache[index].request();
    if (request && request->active()) request->set(state::flag::doubtful);
  }
}

void completion_failed(const track::Call& call, track::RequestArrayCache& cache,
                       const MPI_Request* handles, int result) {
  call_failed(call, result);
  sweep_nulled(call, cache, handles);
  // The libraries disagree on what became of the persistent ones, and no handle shows it.
  for (std::size_t index = 0; index < cache.size(); ++index) {
    track::Request* request = cache[index].request();
    if (request && request->active() && request->creator().persistent) {
      request->set(state::flag::doubtful);
    }
  }
}

}  // namespace mpireq::mpi
