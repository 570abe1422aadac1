// Compares the calls that the members of a communicator made as one collective.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/analyse/run.hpp"
#include "report/format/routines.hpp"

namespace mpireq::analyse::collectives {

struct MemberCall {
  MemberCall(const Job& job, const Rank& caller, std::int64_t its_position, format::Index index);

  const Rank* rank;
  std::int64_t position;
  const format::CollectiveArguments* arguments;
  SiteId site;
  const format::Routine* routine;
};
using MemberCalls = std::span<const MemberCall>;

// Ranks that made the same call on one line.
struct Party {
  RankList ranks;
  SiteId site = 0;
  std::string values;
};

struct Disagreement {
  std::string topic;           // "the root"; empty if the routines differ
  std::vector<Party> parties;  // the minority first
  std::string hint;
  format::Severity severity = format::Severity::error;
  bool derails = false;  // the calls cannot pair up, so a hang anywhere may follow
};

// The calls may be those of any few of the members.
std::optional<Disagreement> compare(MemberCalls calls, std::int64_t members);

// The same without the blocks of a pairwise collective.
std::optional<Disagreement> compare_shared_arguments(MemberCalls calls);

// pairwise.cpp: those blocks.
std::optional<Disagreement> compare_blocks(MemberCalls calls, std::int64_t members);

// By all that each call sends and receives, or by the types alone.
std::vector<Party> parties_by_totals(MemberCalls calls, bool with_counts);

// What a call says on one topic. Claims with one key agree.
struct Claim {
  const MemberCall* call;
  std::string key, values;
};
std::vector<Party> parties_of(const std::vector<Claim>& claims);

// "4 x MPI_INT (16 B)"
std::string describe_data(const format::CollectiveData& data, std::uint64_t count);
std::uint64_t bytes_of(const format::CollectiveData& data, std::uint64_t count);

// The topic, the severity and the hint for data that differ.
Disagreement data_disagreement(bool sizes_differ, bool through_bytes, std::vector<Party> parties);

}  // namespace mpireq::analyse::collectives
