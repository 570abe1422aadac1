// All that one thread owns, so that the hot path shares nothing and takes no lock.
#pragma once

#include <atomic>
#include <cstdint>
#include <unordered_map>

#include "interpose/track/piles.hpp"
#include "interpose/track/rank.hpp"
#include "interpose/track/request.hpp"
#include "interpose/track/stack_memory.hpp"
#include "interpose/track/tally.hpp"
#include "interpose/track/watch.hpp"

namespace mpireq::track {

struct Call : state::Call {
  // Two, so that a wait on one request does not push out a long array that is being polled.
  Watch few, many;

  Watch& watch(std::size_t count) { return count <= Watch::small ? few : many; }
  Tally& site_tally() const { return *static_cast<Tally*>(const_cast<state::Tally*>(tally.get())); }
  Call* next() const { return static_cast<Call*>(const_cast<state::Call*>(inner.get())); }
};

struct Peer : state::Peer {
  Peer* older = nullptr;
};

// A run of calls, with nothing between them, that each find no active request.
struct IdleStreak {
  std::uint64_t number = 0;
  std::uint64_t last_call = 0;  // Thread::calls
  std::uint64_t last_tick = 0;
  std::uint64_t busy_ticks = 0;  // its length, less long pauses
  std::int64_t credit_ticks = 0;
};

// When its thread ends, a lane passes to the next new thread, with its requests and figures.
struct Lane : state::Thread {
  Call* first_call = nullptr;
  Relaxed<std::int64_t> balance;  // requests created here, less requests ended here
  RequestPool pool;
  // The last request whose lifetime is being sampled, and the call that made it.
  const Request* newborn = nullptr;
  std::uint64_t newborn_call = 0;
  IdleStreak idle;
  Lane* next = nullptr;
  StackMemory stacks;
  Piles piles;

  Tally& tally_at(const Routine& routine, Caller caller) {
    Tally* tally = stacks.recent(routine, caller);
    if (tally && !tally->from_python) [[likely]] {
      return *tally;
    }
    return find_tally(routine, caller);
  }
  Tally& tally_of(const Site& site);
  // Where this thread counts what happens to a request, whoever created it.
  Tally& tally_of(const Request& request) {
    Tally& creator = request.creator();
    return creator.lane == this ? creator : tally_of(creator.where());
  }
  state::Profile& profile(Tally& tally) { return profile_paused ? discarded_ : tally.profile; }

  Call& free_call(Caller caller) {
    if (first_call->busy == 0) [[likely]] {
      return *first_call;
    }
    return nested_call(caller);
  }
  Call* innermost_call() const;  // null outside MPI

  state::Peer& peer(int world_rank);

  // Lists that only grow, for other threads to walk. Release on adding publishes the member.
  std::atomic<Tally*> newest_tally{};
  std::atomic<Peer*> newest_peer{};

 private:
  Tally& find_tally(const Routine& routine, Caller caller);
  Call& nested_call(Caller caller);

  std::unordered_map<const Site*, Tally*> tallies_;
  std::unordered_map<int, state::Peer*> peers_;
  std::array<state::Peer*, 64> recent_peers_{};
  state::Profile discarded_;
};

// Initial-exec: one instruction, where a library opened at run time would otherwise pay a call.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Lane* this_lane = nullptr;

Lane& attach_lane();
inline Lane& current_lane() { return this_lane ? *this_lane : attach_lane(); }

// The newest; follow `next`. The list only grows.
Lane* all_lanes();
std::uint64_t live_requests();

// MPI_Pcontrol. A call that another thread is making meanwhile may be counted in part.
void reset_profile();

}  // namespace mpireq::track
