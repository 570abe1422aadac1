// Folds the ranks of one job into its merged model, one at a time.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/analyse/run.hpp"

namespace mpireq::analyse {

class JobMerger {
 public:
  JobMerger(std::string id, std::int64_t size) : job_{.id = std::move(id), .size = size} {}

  const Job& job() const { return job_; }

  // `stacks` are those of the report's sites, then of its threads. The job must not have this rank
  // yet.
  void add(format::RankReport& report, std::vector<symbolize::Stack> stacks, bool selected);

  Job finish(const RankFilter& filter) &&;

 private:
  SiteId intern(const format::Site& site, symbolize::Stack& stack);
  Membership intern(format::Communicator communicator);
  void add_finding(const Rank& rank, const format::Finding& finding);
  void add_note(const Rank& rank, const std::string& text);

  Job job_;
  std::unordered_multimap<std::size_t, SiteId> sites_;  // by hash
  std::map<std::string, std::shared_ptr<const format::Communicator>> communicators_;
  std::map<std::string, std::size_t> notes_;
};

}  // namespace mpireq::analyse
