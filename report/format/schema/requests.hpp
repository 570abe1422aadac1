// The requests that are live, and a rank's totals.
#pragma once

#include "report/format/schema/sites.hpp"

namespace mpireq::state {

enum class Status : std::uint8_t { vacant, inactive, active };

namespace flag {
inline constexpr std::uint16_t shared = 1;  // its handle value stands for others too
inline constexpr std::uint16_t complete = 2, cancelled = 4, ever_started = 8;
inline constexpr std::uint16_t overwritten = 16;  // a newer request went into its variable
inline constexpr std::uint16_t doubtful = 32;     // after an error, it may be active or not
inline constexpr std::uint16_t sampled = 64;      // its lifetime is being measured
inline constexpr std::uint16_t lacks_extra = 128;
}  // namespace flag

struct Request {
  static constexpr Type type = Type::request;
  Count handle;
  const SiteStats* stats;
  Envelope envelope;
  union {
    // The source and tag of a send-receive, or the partitions and how many are ready.
    std::array<Relaxed<std::int32_t>, 2> extra{};
    void* link;  // the rank's own, in any other request
  };
  Relaxed<Status> status;   // stored last, with release
  std::uint8_t size_class;  // of a persistent request: where in Profile::sizes each start counts
  Relaxed<std::uint16_t> flags;
  std::uint32_t polls;
};

// One thread's requests of one shared handle value.
struct SharedHandleList {
  static constexpr Type type = Type::list;
  std::uint64_t handle;
  Figure epoch;  // changes when the list runs empty; no two lists have the same
  // Completions by this thread of requests in other threads' lists, and requests of this list that
  // it ended in their place. Over all lists, the difference is complete but still listed.
  Figure deferred, applied;
};

inline constexpr std::uint64_t growth_threshold = 100'000;

}  // namespace mpireq::state

namespace mpireq::format {

// Live requests that are alike in all of this.
struct LiveRequest {
  MPIREQ_RECORD;
  MPIREQ_FIELD(Index, site, required, in_sites) = 0;
  MPIREQ_FIELD(std::uint64_t, count, required) = 1;
  MPIREQ_FIELD(bool, active, required) = false;
  MPIREQ_FIELD(bool, cancelled) = false;
  // Known to need nothing more: it completed at once, or had its MPI_Grequest_complete. Any other
  // active request may also be complete inside MPI, which only a wait or a test would show.
  MPIREQ_FIELD(bool, complete) = false;
  MPIREQ_FIELD(std::vector<Envelope>, envelopes);  // two for a send-receive
  MPIREQ_FIELD(std::uint64_t, partitions) = 0;
  MPIREQ_FIELD(std::uint64_t, partitions_ready) = 0;  // of a partitioned send, since its last start

  auto operator<=>(const LiveRequest&) const = default;
};

// Over all sites. A persistent or partitioned request is started, and completes, many times.
struct RequestTotals {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::uint64_t, created, created, required, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, started, started, required, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, completed, completed, required, sum) = 0;
  MPIREQ_RECORDED(std::uint64_t, freed, freed, required, sum) = 0;  // by MPI_Request_free
  MPIREQ_FIELD(std::uint64_t, live, required, sum) = 0;
  MPIREQ_FIELD(std::uint64_t, peak_live, required, max) = 0;
  MPIREQ_FIELD(Counts, by_kind, required, sum);  // of those created
};

}  // namespace mpireq::format
