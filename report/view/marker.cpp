#include "report/view/marker.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <tuple>

namespace mpireq::view {

std::string marker_path(const std::string& folder, const std::string& run) {
  return folder + "/." + run + ".started";
}

std::optional<std::string> marked_run(const std::string& file_name) {
  if (!file_name.starts_with('.') || !file_name.ends_with(".started")) return std::nullopt;
  return file_name.substr(1, file_name.rfind('.') - 1);
}

// Each entry is a run's id and a path, both ended by a zero byte. An earlier file has no id.
void write_marker(const std::string& path, const Marker& additions, bool create) {
  std::string text;
  for (const auto& file : additions.earlier_files) text += '\0' + file + '\0';
  for (const auto& [run, folder] : additions.inner_runs) text += run + '\0' + folder + '\0';
  const int flags = O_WRONLY | O_APPEND | O_NOFOLLOW | (create ? O_CREAT | O_EXCL : 0);
  if (const int file = open(path.c_str(), flags, 0644); file >= 0) {
    std::ignore = ::write(file, text.data(), text.size());
    close(file);
  }
}

Marker read_marker(const std::string& path) {
  Marker marker;
  std::ifstream file(path);
  for (std::string run, place; std::getline(file, run, '\0') && std::getline(file, place, '\0');) {
    if (run.empty()) marker.earlier_files.insert(place);
    if (!run.empty()) marker.inner_runs[run] = place;
  }
  return marker;
}

}  // namespace mpireq::view
