// Which call each thread is in, and what it waits for.
#pragma once

#include <bit>
#include <cstddef>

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

enum class Motion : std::uint64_t { moving, blocked, parked, ended };

// Each sampling writes over the records of the one before.
struct ThreadStack {
  static constexpr Type type = Type::thread_stack;
  static constexpr std::size_t most_frames = 128;
  std::int64_t id;         // 0 while no thread has this record
  std::uint64_t sampling;  // its number, the same for all threads
  // Those of its Thread and its outermost Call, from before the first sample.
  std::uint64_t has_called_mpi, calls, progress, busy;
  Motion motion;
  std::uint64_t truncated, depth;
  std::array<Frame, most_frames> frames;
  std::uint64_t checksum;  // tells a record that was being written from a whole one

  std::uint64_t content_hash() const {
    const auto words = std::bit_cast<std::array<std::uint64_t, sizeof(ThreadStack) / 8>>(*this);
    std::uint64_t hash = 0;
    for (std::size_t index = 0; index < offsetof(ThreadStack, checksum) / 8; ++index) {
      hash = std::rotl((hash ^ words[index]) * 0x9e37'79b9'7f4a'7c15, 29);
    }
    return hash;
  }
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
  // It has entered no MPI call and left none since then, other than polls that found nothing. For
  // a parked thread, that holds for all threads of the rank.
  MPIREQ_FIELD(bool, current) = false;
};

}  // namespace mpireq::format
