// The record of a live request, and where records come from.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <utility>

#include "interpose/track/arena.hpp"
#include "interpose/track/site_stats.hpp"
#include "report/format/state_layout.hpp"

namespace mpireq::mpi {
struct Token;
}

namespace mpireq::track {

class RequestArrayCache;

// What is kept of an operation beyond its Request: under --check, also for a blocking call, and for
// a partitioned one. The subscribers' states follow it.
struct Details {
  const Routine* creator = nullptr;
  const Site* site = nullptr;
  state::Envelope envelope;
  mpi::Token* token = nullptr;
  // In place of the Request's, which has no room for them then.
  RequestArrayCache* cache = nullptr;
  state::Peer* traffic = nullptr;
  Relaxed<std::uint64_t> seen_in;  // the last array that held it
  bool active = false;             // posted or started, and not yet known to be complete
  bool marked_complete = false;    // by MPI_Grequest_complete
  Details* next_spare = nullptr;
};

// MPI lets one thread at a time complete or start a request, and the program orders those threads.
// So plain fields are safe. Those that a query, a cancel or a stale lookup may read are atomic.
//
// It fills one cache line, so members serve twice. In a SharedHandleList, `link` is the older
// request and `polls` the low half of the address that MPI wrote the handle to. Otherwise `link` is
// the peer that its traffic is counted for, unless the request needs `extra`.
struct Request : state::Request {
  union {
    Request* next;  // the newer one in its list, or the next free one
    // The RequestArrayCache that took it in last, or its Details with the lowest bit set.
    Relaxed<std::uintptr_t> holder{};
  };

  // The stats belong to the tracker; the layout's pointer is const only for readers.
  SiteStats& creator() const {
    return *static_cast<SiteStats*>(const_cast<state::SiteStats*>(stats));
  }
  const Routine& routine() const { return creator().routine(); }
  Details* details() const {
    const std::uintptr_t bits = holder;
    return (bits & 1) != 0 ? reinterpret_cast<Details*>(bits - 1) : nullptr;
  }
  void attach(Details& own) {
    own.cache = nullptr;
    own.traffic = static_cast<state::Peer*>(link);
    holder = reinterpret_cast<std::uintptr_t>(&own) + 1;
  }
  // Returns the cache that had it before.
  RequestArrayCache* pass_to(RequestArrayCache& cache) {
    const std::uintptr_t bits = holder.own();
    if (unlikely((bits & 1) != 0)) return std::exchange(details()->cache, &cache);
    holder = reinterpret_cast<std::uintptr_t>(&cache);
    return reinterpret_cast<RequestArrayCache*>(bits);
  }
  // Null if it is not point-to-point, and for a send-receive.
  state::Peer* traffic() const {
    if (partitioned()) return details() ? details()->traffic : nullptr;
    return routine().kind == MPIREQ_KIND_ISENDRECV ? nullptr : static_cast<state::Peer*>(link);
  }
  bool partitioned() const { return routine().kind == MPIREQ_KIND_PARTITIONED; }
  bool active() const { return status == state::Status::active; }
  bool has(std::uint16_t flag) const { return (flags & flag) != 0; }
  void set(std::uint16_t flag) { flags.atomic().fetch_or(flag, std::memory_order_relaxed); }
};

static_assert(sizeof(Request) == state::chunk_alignment);

// Whether the program has learnt of any completion from MPI_Request_get_status. It is not kept for
// each request, as those that share a handle value cannot be told apart.
inline constinit Relaxed<bool> completion_was_inspected;

// One thread's records. They stay with the thread that first took them: any other that ends a
// request hands its record back, so a thread that only creates requests does not grow for ever.
class RequestPool {
 public:
  // False when every record is in use, as far as this thread has looked.
  bool has_free() const { return free_ != nullptr; }
  Request& take() { return *std::exchange(free_, free_->next); }
  void add_free();

  void put(Request& request, SiteStats& creator) {
    creator.room += 1;
    request.next = std::exchange(free_, &request);
    request.status = state::Status::vacant;
  }

  // From any thread. Release pairs with collect(), which takes the whole list: no ABA.
  void hand_back(Request& request) {
    request.next = returned_.load(std::memory_order_relaxed);
    while (!returned_.compare_exchange_weak(request.next, &request, std::memory_order_release,
                                            std::memory_order_relaxed)) {
    }
  }
  void collect();

  // Only while no thread is calling MPI.
  template <class Visit>
  void each_live(Visit visit) {
    for (const auto block : blocks_) {
      for (Request& request : block) {
        if (request.status != state::Status::vacant) visit(request);
      }
    }
  }

 private:
  Request* free_ = nullptr;
  std::span<Request> unused_;
  ArenaVector<std::span<Request>> blocks_;
  std::atomic<Request*> returned_{};
};

}  // namespace mpireq::track
