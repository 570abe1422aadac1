// What the explanation of a hang needs to know of a rank's finished calls.
#pragma once

#include <cstdint>
#include <vector>

#include "report/format/schema/sites.hpp"

namespace mpireq::analyse {

// Small, since it is kept for every rank of every job.
struct History {
  // The latest call of a site that sends, or that enters a collective.
  struct Call {
    std::uint32_t site = 0;  // in the rank's own report, as is the communicator
    std::uint32_t communicator = 0;
    std::int32_t peer = 0;  // a world rank; for a collective its root, or format::any
    std::uint32_t tag = 0;  // or the collective's sequence number
  };

  std::vector<Call> sends;
  std::vector<Call> collectives;
  // MPI may be at work on a message that no live request stands for: it was buffered, or its
  // request was freed while active.
  bool unseen_sends = false;
  bool unseen_receives = false;
  // Some finished send may have had another peer, tag or communicator than those in `sends`.
  bool forgotten_sends = false;

  History() = default;
  explicit History(const std::vector<format::Site>& sites);
};

}  // namespace mpireq::analyse
