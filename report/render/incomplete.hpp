// What a report lacks, in words. A gate does not pass with any of it.
#pragma once

#include <string>
#include <vector>

#include "report/analyse/run.hpp"

namespace mpireq::render {

// "ranks 2-3 missing", with `of_job` after the ranks.
std::vector<std::string> unseen_ranks(const analyse::Job& job, const std::string& of_job);

// What belongs to no job: unreadable files, and runs in which no rank reported.
std::vector<std::string> unseen_files(const analyse::Run& run);

// Both, for all jobs.
std::vector<std::string> unseen_parts(const analyse::Run& run);

}  // namespace mpireq::render
