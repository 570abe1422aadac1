// Point-to-point calls: blocking, nonblocking, persistent and partitioned, and probes.
#pragma once

#include <utility>

#include "interpose/mpi/creation.hpp"
#include "interpose/mpi/invocation.hpp"
#include "interpose/mpi/objects.hpp"

namespace mpireq::mpi {

void resolve_handles(track::ThreadState& thread, track::SiteStats& stats, std::size_t side,
                     MPI_Comm communicator, MPI_Datatype type, int peer);

inline bool knows_handles(const track::ArgumentCache& cached, const Part& part,
                          MPI_Comm communicator) {
  return likely(cached.generation == track::object_generation) &&
         likely(cached.peer == part.peer) &&
         likely(cached.communicator_handle == handle_bits(communicator)) &&
         likely(cached.datatype_handle == handle_bits(part.type));
}

// A new count, tag or buffer that the checks might object to takes the slow path once.
inline bool has_checked_class(const track::ArgumentCache& cached, const Part& part) {
  return (likely(part.count == cached.count) || (part.count >= 0 && cached.count > 0)) &&
         (likely(part.tag == cached.tag) || tag_class(part.tag) == 0) &&
         (likely(part.buffer) || !cached.buffer);
}

inline bool repeats_checked_call(const Routine& routine, const track::SiteStats& stats,
                                 const Message& arguments) {
  const Part& part = arguments.first(routine);
  return knows_handles(stats.cached[0], part, arguments.communicator) &&
         has_checked_class(stats.cached[0], part);
}

// Records one direction's arguments, whose handles are known. Returns whether they repeat the last.
inline bool describe_data(track::SiteStats& stats, std::size_t side, const Part& part) {
  track::ArgumentCache& cached = stats.cached[side];
  const bool is_same_buffer = std::exchange(cached.buffer, part.buffer) == part.buffer;
  if (likely(cached.count == part.count) && likely(cached.tag == part.tag)) return is_same_buffer;
  cached.count = part.count;
  cached.tag = part.tag;
  stats.last[side].tag = part.tag == MPI_ANY_TAG ? format::any : part.tag;
  stats.last[side].bytes = std::max<MPI_Count>(part.count, 0) * cached.datatype_size;
  cached.size_class = track::size_class(stats.last[side].bytes);
  return false;
}

inline bool describe(Scope& scope, std::size_t side, const Part& part, MPI_Comm communicator) {
  track::ArgumentCache& cached = scope.stats.cached[side];
  if (!knows_handles(cached, part, communicator)) {
    resolve_handles(scope.thread, scope.stats, side, communicator, part.type, part.peer);
    cached.count = ~part.count;  // so that the size is worked out anew
  }
  return describe_data(scope.stats, side, part);
}

// Records the arguments, if it says yes. Most calls differ from the last in their buffer at most.
inline bool takes_fast_path(const Routine& routine, const track::CallContext& context,
                            const Message& arguments) {
  track::ArgumentCache& cached = context.stats->cached[0];
  const Part& part = arguments.first(routine);
  if (!knows_handles(cached, part, arguments.communicator)) return false;
  if (unlikely(part.count != cached.count) || unlikely(part.tag != cached.tag)) {
    if (!has_checked_class(cached, part)) return false;
    describe_data(*context.stats, 0, part);
  } else if (likely(part.buffer == cached.buffer)) {
    context.stats->counting.get()->repeats += 1;
  } else {
    if (unlikely(!part.buffer)) return false;
    cached.buffer = part.buffer;
  }
  return true;
}

inline void count_traffic(state::Peer& peer, bool sends, std::uint64_t bytes) {
  (sends ? peer.sends : peer.receives) += 1;
  if (!sends || unlikely(track::profile_paused)) return;
  peer.messages += 1;
  peer.bytes += bytes;
}

template <class From, class Call>
int message(const Routine& routine, From from, const Message& arguments, Call forward) {
  const auto before = [&](Scope& scope) {
    if (!scope.usual && describe(scope, 0, arguments.first(routine), arguments.communicator)) {
      scope.profile.repeats += 1;
    }
    if (routine.persistent()) return;
    const std::uint64_t bytes = scope.stats.last[0].bytes;
    track::count_bytes(scope.profile, bytes, scope.stats.cached[0].size_class);
    count_traffic(*scope.stats.cached[0].traffic, routine.is(trait::sends), bytes);
  };
  return intercept(routine, from, arguments, forward, before, [&](Scope& scope) {
    if (routine.kind != 0) created(scope, arguments.request);
  });
}

int probe(const Routine& routine, Caller caller, const Message& arguments, Forward forward);
int matched_receive(const Routine& routine, Caller caller, const Message& arguments,
                    Forward forward);

}  // namespace mpireq::mpi
