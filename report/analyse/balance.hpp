// Which rank is late, and how much communication overlaps with work.
#pragma once

#include <cstdint>
#include <optional>

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// A late rank is one that is working while the others stand in MPI.
struct Lateness {
  RankList ranks;
  std::uint64_t mpi_ns = 0;         // of the latest of them
  std::uint64_t others_mpi_ns = 0;  // the median of the other ranks
  std::optional<SiteId> site;       // where the others lose the most
  // The call before which they have the most work over the others, and how much that is.
  std::optional<SiteId> work_site;
  std::uint64_t extra_work_ns = 0;
  bool is_in_total = true;  // or only in that stretch, while other ranks are late in others
};

// Nothing if no rank stands out.
std::optional<Lateness> find_lateness(const Job& job);

// Sums over all completed operations, scaled up from each site's sample.
struct Overlap {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::uint64_t, lifetime_ns) = 0;
  MPIREQ_FIELD(std::uint64_t, overlap_ns) = 0;  // before the completing call, in MPI or outside
  MPIREQ_FIELD(std::uint64_t, work_ns) = 0;     // at most this much of that was outside MPI
};

Overlap estimate_overlap(const Job& job);

}  // namespace mpireq::analyse
