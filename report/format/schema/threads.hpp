// Which call each thread is in, and what it waits for.
#pragma once

#include "report/format/schema/requests.hpp"

namespace mpireq::state {

struct Awaited {
  static constexpr Type type = Type::awaited;
  Relaxed<const Request*> request;  // anything but a request's address stands for none
};

// A call in progress or, when not busy, the latest at its depth.
struct Call {
  static constexpr Type type = Type::call;
  Relaxed<const SiteStats*> stats;
  Count busy;  // 0, or the wrapper's frame address
  Relaxed<const Awaited*> awaited;
  Count awaited_count;
  Relaxed<const Call*> inner;  // for calls made from inside this one

  static constexpr std::uint64_t maybe_left = 1;  // a bit of `busy`: the thread has called longjmp

  bool under_way() const {
    const std::uint64_t frame = busy;
    return frame != 0 && (frame & maybe_left) == 0;
  }
};

struct Thread {
  static constexpr Type type = Type::thread;
  Relaxed<std::int64_t> id;  // 0 while no thread has this record
  const Call* outermost;
  Count calls;     // entered
  Count progress;  // left, but for polls that found nothing
  // The watchdog's: those two as it last saw them, and for how long each had stood still.
  Count seen_calls, seen_progress, in_call_ns, polling_ns;
};

}  // namespace mpireq::state

namespace mpireq::format {

// A thread that has called MPI and has not ended.
struct Thread {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::int64_t, id, id, required) = 0;  // the kernel's
  // "in_call"; "polling", while its tests or probes keep finding nothing; or "outside" MPI.
  MPIREQ_FIELD(std::string, state, required) = "outside";
  MPIREQ_FIELD(std::optional<Index>, site, in_sites);  // of the current call, or the last one
  // At least this long before the last sign of life, it has been in this call or loop.
  MPIREQ_FIELD(std::uint64_t, idle_ns) = 0;
  MPIREQ_FIELD(bool, any_of) = false;                  // one request is enough, as for MPI_Waitany
  MPIREQ_FIELD(std::vector<Envelope>, envelopes);      // the call's own; two for a send-receive
  MPIREQ_FIELD(std::vector<Index>, awaited, in_live);  // the requests that the call was given
};

// Where one of the program's threads was when it was last looked at, whether it calls MPI or not.
struct ThreadStack {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::int64_t, id, required) = 0;
  // "blocked" in the kernel in all samples; "moving"; or "parked" in the OpenMP runtime.
  MPIREQ_FIELD(std::string, motion, required);
  MPIREQ_FIELD(std::vector<Index>, stack, required, in_frames);  // innermost first
  MPIREQ_FIELD(bool, truncated) = false;
  // It has entered no MPI call and left none since then, other than polls that found nothing.
  MPIREQ_FIELD(bool, current) = false;
};

}  // namespace mpireq::format
