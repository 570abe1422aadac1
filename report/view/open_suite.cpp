// --all-runs: every run in a folder and below it, as one.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>

#include "report/analyse/suite.hpp"
#include "report/symbolize/names.hpp"
#include "report/view/marker.hpp"
#include "report/view/open_run.hpp"

namespace mpireq::view {
namespace {

// A folder that cannot be read is an error, since a gate would pass over its runs.
std::set<std::string> folders_with_runs(const std::string& top) try {
  std::set<std::string> folders;
  for (std::filesystem::recursive_directory_iterator entry(top), end; entry != end; ++entry) {
    const std::string name = entry->path().filename();
    // A snapshot is an earlier look at the run in the folder above it.
    if (name.starts_with('.') || name.starts_with("snapshot-")) entry.disable_recursion_pending();
    if (load::is_rank_file(name) || marked_run(name)) folders.insert(entry->path().parent_path());
  }
  return folders;
} catch (const std::filesystem::filesystem_error& error) {
  throw std::runtime_error(
      fmt::format("cannot read every folder in {}: {}", top, error.code().message()));
}

void add_folder(analyse::Run& suite, const Options& options, symbolize::Symbolizer& symbolizer) {
  const std::string& folder = options.folder;
  std::set<std::string> reported;
  for (load::RunFiles& files : load::all_runs(load::rank_files(folder, ""))) {
    analyse::Run run = analyse_run(std::move(files), options, symbolizer);
    if (!run.jobs.empty()) reported.insert(run.id);
    std::ranges::move(run.jobs, std::back_inserter(suite.jobs));
    for (auto& file : run.unreadable) {
      if (run.id.empty() && !load::is_rank_file(symbolize::base_name(file.path))) continue;
      suite.unreadable.push_back({file.path, file.cause});
    }
  }
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const auto id = marked_run(entry.path().filename());
    if (id && !reported.contains(*id)) suite.empty_runs.push_back(*id);
  }
}

}  // namespace

analyse::Run open_suite(const Options& options, symbolize::Symbolizer& symbolizer) {
  analyse::Run suite{.folder = options.folder, .is_suite = true};
  Options own = options;
  for (const std::string& folder : folders_with_runs(options.folder)) {
    own.folder = folder;
    add_folder(suite, own, symbolizer);
  }
  if (suite.jobs.empty()) {
    throw NoRank(fmt::format("{} has no readable report, nor has a folder below it", suite.folder),
                 suite.unreadable);
  }
  // By name, so that the report does not depend on the order in which the tests ran.
  std::ranges::stable_sort(suite.jobs, {}, analyse::test_name);
  std::ranges::sort(suite.empty_runs);
  sift_findings(suite, options);
  return suite;
}

}  // namespace mpireq::view
