// The communicators of a job, each with how far its members have got in its collectives.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

// A rank's call of one collective.
struct CollectiveCall {
  const Rank* rank = nullptr;
  SiteId site = 0;
  std::int64_t root = format::any;  // a world rank, if it has one
};

struct CommunicatorProgress {
  struct Member {
    std::int64_t rank = 0;
    std::uint64_t collectives = 0;
  };

  const format::Communicator* communicator = nullptr;
  RankList ranks;                   // of both groups
  std::vector<Member> by_progress;  // those that left a file; the furthest behind first
  // By sequence number: one call for each routine and root. A correct program has just one.
  std::map<std::uint64_t, std::vector<CollectiveCall>> collective_calls;

  // The first of by_progress: those that have not entered this collective.
  std::span<const Member> behind(std::uint64_t sequence) const;
  bool disagrees(std::uint64_t sequence) const;
};

class CommunicatorTable {
 public:
  explicit CommunicatorTable(const Job& job);

  // Null if the communicator cannot be matched across ranks.
  const CommunicatorProgress* of(const Rank& rank, std::optional<format::Index> communicator) const;

 private:
  void enter(const Job& job, format::Index communicator, std::uint64_t sequence,
             CollectiveCall collective_call);

  std::unordered_map<std::string, CommunicatorProgress> communicators_;
};

}  // namespace mpireq::analyse
