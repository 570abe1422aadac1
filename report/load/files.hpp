// Finds the files of a run. Every function throws std::runtime_error with the cause.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mpireq::load {

struct RankFile {
  std::string path;
  // For a state: where its report goes. Empty for a report.
  std::string report_path;

  bool is_state() const { return !report_path.empty(); }
};

// Whether a file's name is like that of a report or a state.
bool is_rank_file(std::string_view name);

// The paths in `folder` with this extension, dot files aside, in order.
std::vector<std::string> files_in(const std::string& folder, std::string_view extension);

// The reports in `folder`, and the states there and in `state_folder` (if not empty) that have no
// report. In the order of their ranks; of one rank's, the latest comes first.
std::vector<RankFile> rank_files(const std::string& folder, const std::string& state_folder);

// The folder, at or below the current one, in which a rank wrote last.
std::string newest_folder();

}  // namespace mpireq::load
