#include "report/view/view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "report/analyse/words.hpp"
#include "report/render/incomplete.hpp"
#include "report/view/marker.hpp"

namespace mpireq::view {
namespace {

// mpireq-run leaves its marker behind if no rank reported, or if it was killed.
void add_later_empty_runs(const analyse::Run& run, std::vector<std::string>& parts) {
  for (const auto& entry : std::filesystem::directory_iterator(run.folder)) {
    const std::string id = entry.path().stem().native().substr(1);
    if (entry.path() != marker_path(run.folder, id)) continue;
    const auto marker = symbolize::regular_file(entry.path());
    if (marker && marker->modified_unix_ns > run.start_unix_ns && id != run.id &&
        std::ranges::count(run.other_runs, id) == 0) {
      parts.push_back(fmt::format("no rank reported in the later run {}", id));
    }
  }
}

}  // namespace

bool passes_gate(const analyse::Run& run, const Options& options, void (*say)(std::string_view)) {
  if (options.run.empty() && !run.other_runs.empty()) {
    say(fmt::format("--fail-on looked only at the newest run, {}; the folder has {}, for --run",
                    run.id, analyse::counted(run.other_runs.size(), "other run")));
  }
  if (run.count_findings(format::Severity::error) != 0 ||
      (options.fail_on == "warning" && run.count_findings(format::Severity::warning) != 0)) {
    return false;
  }
  auto unseen = render::unseen_parts(run);
  if (options.run.empty() && !run.is_suite) add_later_empty_runs(run, unseen);
  if (unseen.empty() || options.allow_incomplete) return true;
  say(
      fmt::format("the run does not pass, as its record is incomplete: {}; --allow-incomplete "
                  "lets it pass",
                  fmt::join(unseen, "; ")));
  return false;
}

}  // namespace mpireq::view
