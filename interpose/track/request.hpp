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
  Relaxed<std::uint64_t> seen_in;  // the last array that held it
  bool active = false;             // posted or started, and not yet known to be complete
  bool marked_complete = false;    // by MPI_Grequest_complete
  Details* next_spare = nullptr;
};

// MPI lets one thread at a time complete or start a request, and the program orders those threads.
// So plain fields are safe. Those that a query, a cancel or a stale lookup may read are atomic.
struct Request : state::Request {
  struct OfItsOwn {
    RequestArrayCache* cache;  // the last to take it in
    state::Peer* traffic;      // persistent: where each start is counted
  };
  struct ListLinks {
    Request* older;
    const void* variable;  // that MPI wrote the handle to
  };

  union {
    Request* next = nullptr;  // the newer one in its list, or the next free one
    Details* own_details;
  };
  std::uint64_t start_tick = 0;  // ticks, while its lifetime is being sampled
  union {
    OfItsOwn own{};
    ListLinks in_list;
  };

  // The stats belong to the tracker; the layout's pointer is const only for readers.
  SiteStats& creator() const {
    return *static_cast<SiteStats*>(const_cast<state::SiteStats*>(stats));
  }
  const Routine& routine() const { return creator().routine(); }
  Details* details() const {
    return creator().detailed && !has(state::flag::shared) ? own_details : nullptr;
  }
  bool partitioned() const { return routine().kind == MPIREQ_KIND_PARTITIONED; }
  bool active() const { return status == state::Status::active; }
  bool has(std::uint16_t flag) const { return (flags & flag) != 0; }
  void set(std::uint16_t flag) { flags.atomic().fetch_or(flag, std::memory_order_relaxed); }
};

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

  void put(Request& request) {
    request.creator().room += 1;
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
