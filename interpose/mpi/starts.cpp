// What MPI_Start and MPI_Startall do to the books.
#include "interpose/mpi/requests.hpp"

namespace mpireq::mpi {
namespace {

namespace flag = state::flag;

// `tally` and `peer` are the starting thread's.
inline void count_start(track::Lane& lane, const track::Watch& watch, track::Request& request,
                        track::Tally& tally, state::Peer* peer, std::uint64_t now) {
  const std::uint64_t bytes = request.envelope.bytes;
  tally.started += 1;
  track::count_bytes(*tally.counting, bytes, request.size_class);
  if (usually(peer)) count_traffic(*peer, tally.sends, bytes);
  watch.restart_polls(request);
  track::set_birth(lane, request, now);
  request.status = state::Status::active;
}

// Also for a request that was replaced, cancelled or partitioned, is in doubt, or is another
// thread's.
void any_start(track::Lane& lane, track::Watch& watch, std::size_t index, MPI_Request handle,
               std::uint64_t now) {
  track::Request* request = watch[index].request();
  if (!request || !request->creator().persistent) return;
  track::Tally& tally = lane.tally_of(*request);
  if (request->active() && request->has(flag::doubtful)) tally.completed += 1;
  request->flags = flag::ever_started;
  request->size_class = track::size_class(request->envelope.bytes);
  if (request->ready) {
    request->extra[1] = 0;
    for (int word = 0; word <= request->extra[0] / 64; ++word) request->ready[word] = 0;
  }
  if (handle_bits(handle) != request->handle) {
    request->handle = handle_bits(handle);
    watch.handle<MPI_Request>(index) = handle;
    track::enter(*request, track::handle_table.slot(request->handle), request->status);
  }
  const state::Peer* peer = request->own.traffic;
  count_start(lane, watch, *request, tally, peer ? &lane.peer(peer->rank) : nullptr, now);
}

[[gnu::noinline]] void any_starts(track::Lane& lane, track::Watch& watch,
                                  const MPI_Request* handles, std::uint64_t now, std::size_t from) {
  for (; from < watch.size(); ++from) any_start(lane, watch, from, handles[from], now);
}

[[gnu::noinline]] void check_each(const track::Tally& by, track::Watch& watch) {
  for (std::size_t index = 0; index < watch.size(); ++index) {
    check_entry(by, checks::Use::start, watch[index], watch.handle<MPI_Request>(index));
  }
}

}  // namespace

void check_starts(const track::Tally& by, track::Watch& watch) {
  for (std::size_t index = 0, size = watch.size(); index < size; ++index) {
    const track::Request* request = watch[index].request();
    if (seldom(!request) || seldom(request->status != state::Status::inactive)) {
      return check_each(by, watch);
    }
  }
}

void started(track::Lane& lane, track::Watch& watch, const MPI_Request* handles,
             std::uint64_t now) {
  for (std::size_t index = 0, size = watch.size(); index < size; ++index) {
    track::Request* request = watch[index].request();
    if (seldom(!request) || seldom(request->flags != flag::ever_started) ||
        seldom(request->ready) || seldom(handle_bits(handles[index]) != request->handle) ||
        seldom(request->creator().lane != &lane)) {
      return any_starts(lane, watch, handles, now, index);
    }
    count_start(lane, watch, *request, request->creator(), request->own.traffic, now);
  }
}

}  // namespace mpireq::mpi
