#include "report/render/incomplete.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "report/analyse/suite.hpp"
#include "report/analyse/words.hpp"
#include "report/load/files.hpp"
#include "report/render/answers.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::render {

std::vector<std::string> unseen_ranks(const analyse::Job& job, const std::string& of_job) {
  std::map<std::string_view, analyse::RankList> ranks;
  if (!job.missing.empty()) ranks["missing"] = job.missing;
  for (const auto* rank : job.selected_ranks()) {
    ranks[coverage_of(*rank).lack].push_back(rank->number());
  }
  ranks.erase("");
  std::vector<std::string> parts;
  parts.reserve(ranks.size());
  for (const auto& [lack, numbers] : ranks) {
    parts.push_back(fmt::format("{}{} {}", analyse::name_ranks(numbers), of_job, lack));
  }
  return parts;
}

std::vector<std::string> unseen_files(const analyse::Run& run) {
  std::vector<std::string> parts;
  const auto files = std::ranges::count_if(run.unreadable, [](const analyse::Unreadable& file) {
    return !file.is_older && load::is_rank_file(symbolize::base_name(file.path));
  });
  if (files > 0) parts.push_back(analyse::counted(files, "file") + " unreadable");
  for (const std::string& id : run.empty_runs) parts.push_back("no rank reported in the run " + id);
  return parts;
}

std::vector<std::string> unseen_parts(const analyse::Run& run) {
  std::vector<std::string> parts;
  for (const analyse::Job& job : run.jobs) {
    std::string of_job = run.jobs.size() > 1 ? " of job " + job.id : "";
    if (run.is_suite) of_job = " of " + analyse::test_name(job);
    std::ranges::move(unseen_ranks(job, of_job), std::back_inserter(parts));
  }
  std::ranges::move(unseen_files(run), std::back_inserter(parts));
  return parts;
}

}  // namespace mpireq::render
