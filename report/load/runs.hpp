// Tells which files of a folder are of which run, without reading the runs that are not wanted.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/load/files.hpp"

namespace mpireq::load {

struct RunFiles {
  std::string id;                   // empty if no file names a run
  std::vector<RankFile> files;      // its own, and those that name no run, in the order given
  std::vector<std::string> others;  // the ids of the other runs, the newest first
};

// Each has only its own files, and no `others`. Files that name no run are one with an empty id.
std::vector<RunFiles> all_runs(const std::vector<RankFile>& files);

// `wanted` is the id of a run, or empty for the newest.
RunFiles select_run(const std::vector<RankFile>& files, const std::string& wanted);

}  // namespace mpireq::load
