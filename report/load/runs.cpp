#include "report/load/runs.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "report/format/read_state.hpp"
#include "report/load/validate.hpp"

namespace mpireq::load {
namespace {

struct Origin {
  std::string run;
  std::string job;
  std::optional<std::uint64_t> start_unix_ns;
};

// A report names these first, so only its beginning is read.
Origin origin_of_report(const std::string& path) {
  using Json = nlohmann::json;
  struct Stop {};
  Origin origin;
  std::string key;
  const auto look = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > 32) throw Stop();
    if (depth != 1) return depth == 0;
    if (event == Json::parse_event_t::key) key = value;
    if (event != Json::parse_event_t::value) return true;
    if (key == "run" && value.is_string()) origin.run = value;
    if (key == "job" && value.is_string()) origin.job = value;
    if (key == "start_unix_ns" && value.is_number_unsigned()) origin.start_unix_ns = value;
    if (!origin.run.empty() && !origin.job.empty() && origin.start_unix_ns) throw Stop();
    return false;
  };
  try {
    if (std::filesystem::is_regular_file(path)) {
      std::ignore = Json::parse(std::ifstream(path), look, false);
    }
  } catch (const Stop&) {
  }
  return origin;
}

Origin origin_of(const RankFile& file) {
  try {
    if (!file.is_state()) return origin_of_report(file.path);
    const format::RankReport header = format::read_state_header(file.path);
    return {header.run, header.job, header.start_unix_ns};
  } catch (const std::exception&) {  // Reading all of it will name the cause.
    return file.is_state() ? origin_of({file.report_path}) : Origin();
  }
}

// A rank names its files after its job, whose ten digits are a hash of the run among other things.
// So one such file speaks for all with the same name, but for the rank.
std::string job_in_name(const RankFile& file) {
  const std::string stem = std::filesystem::path(file.path).stem();
  return stem.substr(std::min(stem.find('.'), stem.size()));
}

bool is_named_after(std::string_view name, const Origin& origin) {
  return origin.job.size() == 10 && name.starts_with('.' + origin.job);
}

}  // namespace

RunFiles select_run(const std::vector<RankFile>& files, const std::string& wanted) {
  std::map<std::string, std::string> runs_by_name;
  std::map<std::string, std::uint64_t> starts;
  std::vector<std::string> runs(files.size());
  for (std::size_t index = 0; index < files.size(); ++index) {
    const std::string name = job_in_name(files[index]);
    if (runs_by_name.contains(name)) continue;
    const Origin origin = origin_of(files[index]);
    if (!is_identifier(origin.run) || !origin.start_unix_ns) continue;
    runs[index] = origin.run;
    if (is_named_after(name, origin)) runs_by_name[name] = origin.run;
    std::uint64_t& start = starts.try_emplace(origin.run, UINT64_MAX).first->second;
    start = std::min(start, *origin.start_unix_ns);
  }

  RunFiles chosen;
  for (const auto& entry : starts) chosen.others.push_back(entry.first);
  std::ranges::stable_sort(chosen.others, std::greater(),
                           [&](const auto& id) { return starts[id]; });
  chosen.id = wanted.empty() && !chosen.others.empty() ? chosen.others.front() : wanted;
  std::erase(chosen.others, chosen.id);
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto named = runs_by_name.find(job_in_name(files[index]));
    const std::string& run = named != runs_by_name.end() ? named->second : runs[index];
    if (run.empty() || run == chosen.id) chosen.files.push_back(files[index]);
  }
  return chosen;
}

}  // namespace mpireq::load
