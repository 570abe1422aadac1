// What MPI_Start and MPI_Startall do to the records.
#include "interpose/mpi/requests.hpp"
#include "interpose/mpi/subscribers.hpp"

namespace mpireq::mpi {
namespace {

namespace flag = state::flag;

// `stats` is the starting thread's.
inline void count_start(const track::RequestArrayCache& cache, track::Request& request,
                        track::SiteStats& stats) {
  stats.started += 1;
  track::count_bytes(*stats.counting, request.envelope.bytes, request.size_class);
  cache.restart_polls(request);
  request.status = state::Status::active;
}

// Also for a request that is sampled, collective or partitioned, was replaced or cancelled, is in
// doubt, or is another thread's.
void any_start(track::ThreadState& thread, track::RequestArrayCache& cache, std::size_t index,
               MPI_Request handle, std::uint64_t now) {
  track::Request* request = cache[index].request();
  if (!request || !request->creator().persistent) return;
  track::SiteStats& stats = thread.stats_of(*request);
  if (request->active() && request->has(flag::doubtful)) stats.completed += 1;
  request->flags = flag::ever_started;
  request->size_class = track::size_class(request->envelope.bytes);
  if (request->partitioned()) request->extra[1] = 0;
  if (request->details()) publish(event::RequestStarted{*request});
  if (handle_bits(handle) != request->handle) {
    request->handle = handle_bits(handle);
    cache.handle<MPI_Request>(index) = handle;
    track::enter(*request, track::handle_table.slot(request->handle), request->status);
  }
  if (const state::Peer* peer = request->traffic()) {
    count_traffic(thread.peer(peer->rank), stats.sends, request->envelope.bytes);
  }
  track::set_start_time(thread, *request, now);
  count_start(cache, *request, stats);
}

[[gnu::noinline]] void any_starts(track::ThreadState& thread, track::RequestArrayCache& cache,
                                  const MPI_Request* handles, std::uint64_t now, std::size_t from) {
  for (; from < cache.size(); ++from) any_start(thread, cache, from, handles[from], now);
}

}  // namespace

void started(track::ThreadState& thread, track::RequestArrayCache& cache,
             const MPI_Request* handles, std::uint64_t now) {
  if (unlikely(now != 0)) return any_starts(thread, cache, handles, now, 0);
  const auto rows = cache.rows<MPI_Request>();
  for (std::size_t index = 0, size = cache.size(); index < size; ++index) {
    const track::Entry entry = rows[index];
    if (unlikely(!entry.is_request()) || unlikely((*entry).flags != flag::ever_started) ||
        unlikely(handles[index] != rows.handles[index]) ||
        unlikely((*entry).creator().restarting_thread != &thread)) {
      return any_starts(thread, cache, handles, 0, index);
    }
    track::Request& request = *entry;
    count_traffic(*static_cast<state::Peer*>(request.link), request.creator().sends,
                  request.envelope.bytes);
    count_start(cache, request, request.creator());
  }
}

}  // namespace mpireq::mpi
