// What MPI_Start and MPI_Startall do to the books.
#include "interpose/mpi/requests.hpp"

namespace mpireq::mpi {
namespace {

namespace flag = state::flag;

// `tally` is the starting thread's.
inline void count_start(const track::Watch& watch, track::Request& request, track::Tally& tally) {
  tally.started += 1;
  track::count_bytes(*tally.counting, request.envelope.bytes, request.size_class);
  watch.restart_polls(request);
  request.status = state::Status::active;
}

// Also for a request that is sampled, collective or partitioned, was replaced or cancelled, is in
// doubt, or is another thread's.
void any_start(track::Lane& lane, track::Watch& watch, std::size_t index, MPI_Request handle,
               std::uint64_t now) {
  track::Request* request = watch[index].request();
  if (!request || !request->creator().persistent) return;
  track::Tally& tally = lane.tally_of(*request);
  if (request->active() && request->has(flag::doubtful)) tally.completed += 1;
  request->flags = flag::ever_started;
  request->born = 0;
  request->size_class = track::size_class(request->envelope.bytes);
  if (request->partitioned()) {
    request->extra[1] = 0;
    for (int word = 0; word <= request->extra[0] / 64; ++word) request->ready[word] = 0;
  }
  if (handle_bits(handle) != request->handle) {
    request->handle = handle_bits(handle);
    watch.handle<MPI_Request>(index) = handle;
    track::enter(*request, track::handle_table.slot(request->handle), request->status);
  }
  if (const state::Peer* peer = request->own.traffic) {
    count_traffic(lane.peer(peer->rank), tally.sends, request->envelope.bytes);
  }
  track::set_birth(lane, *request, now);
  count_start(watch, *request, tally);
}

[[gnu::noinline]] void any_starts(track::Lane& lane, track::Watch& watch,
                                  const MPI_Request* handles, std::uint64_t now, std::size_t from) {
  for (; from < watch.size(); ++from) any_start(lane, watch, from, handles[from], now);
}

}  // namespace

void check_starts(const track::Tally& by, track::Watch& watch) {
  for (std::size_t index = 0; index < watch.size(); ++index) {
    check_entry(by, checks::Use::start, watch[index], watch.handle<MPI_Request>(index));
  }
}

void started(track::Lane& lane, track::Watch& watch, const MPI_Request* handles,
             std::uint64_t now) {
  if (seldom(now != 0)) return any_starts(lane, watch, handles, now, 0);
  const auto rows = watch.rows<MPI_Request>();
  for (std::size_t index = 0, size = watch.size(); index < size; ++index) {
    const track::Entry entry = rows[index];
    if (seldom(!entry.is_request()) || seldom((*entry).flags != flag::ever_started) ||
        seldom(handles[index] != rows.handles[index]) ||
        seldom((*entry).creator().restarting_lane != &lane)) {
      return any_starts(lane, watch, handles, 0, index);
    }
    track::Request& request = *entry;
    count_traffic(*request.own.traffic, request.creator().sends, request.envelope.bytes);
    count_start(watch, request, request.creator());
  }
}

}  // namespace mpireq::mpi
