// The file that marks the start of a run of mpireq-run. Its time is by the same clock as that of
// the ranks' files. It stays if no rank reports, so that a gate does not pass the run before.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

namespace mpireq::view {

struct Marker {
  std::set<std::string> earlier_files;            // the ranks' files that were there at the start
  std::map<std::string, std::string> inner_runs;  // the folder of each run that the command started
};

std::string marker_path(const std::string& folder, const std::string& run);
// The id of the run, if a marker has this name.
std::optional<std::string> marked_run(const std::string& file_name);

// Failure is ignored, as it must not keep a job from running.
void write_marker(const std::string& path, const Marker& additions, bool create);
Marker read_marker(const std::string& path);

}  // namespace mpireq::view
