#include "report/load/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <filesystem>
#include <optional>
#include <set>
#include <stdexcept>

namespace mpireq::load {
namespace {

namespace fs = std::filesystem;

// The search for the newest run may start in a home folder, or in /.
constexpr int search_depth = 3;
constexpr int search_entries = 100'000;

bool is_hidden(const fs::path& path) { return path.filename().native().starts_with('.'); }

// "rank-7.JOB.2.json" as "rank-7" and "JOB.2".
std::pair<std::string, std::string> split_name(const std::string& path) {
  const std::string stem = fs::path(path).stem();
  const auto dot = std::min(stem.find('.'), stem.size());
  return {stem.substr(0, dot), stem.substr(dot)};
}

bool comes_before(const RankFile& left, const RankFile& right) {
  const auto [left_rank, left_rest] = split_name(left.path);
  const auto [right_rank, right_rest] = split_name(right.path);
  const int order = strverscmp(left_rank.c_str(), right_rank.c_str());
  return order != 0 ? order < 0 : strverscmp(left_rest.c_str(), right_rest.c_str()) > 0;
}

}  // namespace

bool is_rank_file(std::string_view name) {
  return name.starts_with("rank-") && (name.ends_with(".json") || name.ends_with(".state"));
}

std::vector<std::string> files_in(const std::string& folder, std::string_view extension) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) {
    throw std::runtime_error(fmt::format("cannot read the folder {}: {}", folder, error.message()));
  }
  std::vector<std::string> paths;
  for (const auto& entry : entries) {
    if (entry.path().extension() == extension && !is_hidden(entry.path())) {
      paths.push_back(entry.path());
    }
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::vector<RankFile> rank_files(const std::string& folder, const std::string& state_folder) {
  // States first: a rank that finalizes between the two listings is then in at least one.
  auto states = files_in(folder, ".state");
  if (!state_folder.empty()) {
    for (auto& path : files_in(state_folder, ".state")) states.push_back(std::move(path));
  }
  std::vector<RankFile> files;
  std::set<std::string> reports;
  for (const auto& path : files_in(folder, ".json")) {
    reports.insert(path);
    files.push_back({path});
  }
  for (const auto& path : states) {
    const std::string report = (folder / fs::path(path).filename()).replace_extension(".json");
    if (reports.insert(report).second) files.push_back({path, report});
  }
  std::stable_sort(files.begin(), files.end(), comes_before);
  return files;
}

std::string newest_folder() {
  std::optional<std::pair<fs::file_time_type, fs::path>> newest;
  std::deque<std::pair<fs::path, int>> queue{{".", 0}};
  for (int budget = search_entries; !queue.empty() && budget > 0; queue.pop_front()) {
    const auto [folder, depth] = queue.front();
    std::error_code error;  // a folder that cannot be read is passed over
    for (fs::directory_iterator entry(folder, error), end; entry != end && budget > 0;
         entry.increment(error)) {
      const fs::path& path = entry->path();
      if (is_rank_file(path.filename().native())) {
        const auto time = entry->last_write_time(error);
        if (!error && (!newest || time > newest->first)) newest = {time, folder};
        continue;
      }
      --budget;
      if (depth < search_depth && !is_hidden(path) && !entry->is_symlink(error) &&
          entry->is_directory(error)) {
        queue.emplace_back(path, depth + 1);
      }
    }
  }
  if (!newest) {
    throw std::runtime_error(fmt::format(
        "found no run in this folder or up to {} levels below it; name the folder of one, or make "
        "one with: mpireq-run mpirun -n 4 ./app",
        search_depth));
  }
  return newest->second.lexically_normal();
}

}  // namespace mpireq::load
