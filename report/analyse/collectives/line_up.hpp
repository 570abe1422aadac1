// Lines up the members' logs of one communicator by sequence number.
#pragma once

#include "report/analyse/collectives/mismatch.hpp"
#include "report/analyse/collectives/past_calls.hpp"

namespace mpireq::analyse::collectives {

struct MemberLog {
  const Rank* rank;
  const format::CollectiveLog* log;

  // The number of its latest call, or 0 if only first uses are left.
  std::uint64_t last() const;
  // Up to and including that call, if the latest runs reach it.
  std::optional<MemberSums> sums_until(std::uint64_t sequence) const;
};

// Up to the first error, since later calls may be out of step.
std::vector<Mismatch> find_mismatches(const Job& job, std::span<const MemberLog> logs);

}  // namespace mpireq::analyse::collectives
