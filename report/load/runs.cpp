#include "report/load/runs.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "report/format/descriptor.hpp"
#include "report/format/read_state.hpp"
#include "report/json/reader.hpp"
#include "report/load/validate.hpp"

namespace mpireq::load {
namespace {

struct Origin {
  std::string run;
  std::string job;
  std::optional<std::uint64_t> start_unix_ns;
};

Origin origin_in(simdjson::simdjson_result<json::Element> report) {
  std::string_view run;
  std::string_view job;
  std::uint64_t start = 0;
  if (report["run"].get(run) || report["start_unix_ns"].get(start)) return {};
  return {std::string(run), std::string(report["job"].get(job) ? "" : job), start};
}

// A rank writes these first, and the start last of them. So the text up to there is enough, unless
// another program has put the keys in another order.
Origin origin_of_report(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return {};
  std::string head = format::read_all(format::Descriptor(path, O_RDONLY), 16'384);
  head = head.substr(0, head.find_first_of(",}", head.find(R"("start_unix_ns")"))) + '}';
  simdjson::dom::parser parser;
  const Origin origin = origin_in(parser.parse(head));
  return origin.job.empty() ? origin_in(json::parse_file(path)) : origin;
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

struct Runs {
  std::vector<std::string> of_file;  // empty where a file names none
  std::map<std::string, std::uint64_t> starts;
};

Runs runs_of(const std::vector<RankFile>& files) {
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
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto named = runs_by_name.find(job_in_name(files[index]));
    if (named != runs_by_name.end()) runs[index] = named->second;
  }
  return {std::move(runs), std::move(starts)};
}

}  // namespace

std::vector<RunFiles> all_runs(const std::vector<RankFile>& files) {
  const Runs runs = runs_of(files);
  std::map<std::string, std::vector<RankFile>> by_run;
  for (std::size_t index = 0; index < files.size(); ++index) {
    by_run[runs.of_file[index]].push_back(files[index]);
  }
  std::vector<RunFiles> result;
  result.reserve(by_run.size());
  for (auto& [id, own] : by_run) result.push_back({id, std::move(own)});
  return result;
}

RunFiles select_run(const std::vector<RankFile>& files, const std::string& wanted) {
  const Runs runs = runs_of(files);
  RunFiles chosen;
  for (const auto& entry : runs.starts) chosen.others.push_back(entry.first);
  std::ranges::stable_sort(chosen.others, std::greater(),
                           [&](const auto& id) { return runs.starts.at(id); });
  chosen.id = wanted.empty() && !chosen.others.empty() ? chosen.others.front() : wanted;
  std::erase(chosen.others, chosen.id);
  for (std::size_t index = 0; index < files.size(); ++index) {
    const std::string& run = runs.of_file[index];
    if (run.empty() || run == chosen.id) chosen.files.push_back(files[index]);
  }
  return chosen;
}

}  // namespace mpireq::load
