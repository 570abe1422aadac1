// Finds a disagreement among calls of which the ranks have kept only sums.
#pragma once

#include "report/analyse/collectives/mismatch.hpp"

namespace mpireq::analyse::collectives {

// All over the same calls.
struct MemberSums {
  const Rank* rank;
  std::int64_t position;
  format::CollectiveSums sums;
  const format::CollectiveLog* log = nullptr;  // if they are those of one communicator
};

// `calls` is how many the sums cover.
std::optional<Mismatch> compare_sums(const Job& job, std::span<const MemberSums> sums,
                                     std::int64_t members, std::uint64_t calls);

}  // namespace mpireq::analyse::collectives
