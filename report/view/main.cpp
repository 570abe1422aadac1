// mpireq-view. This is the one place that turns an error into a message and an exit status.
#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <exception>
#include <span>

#include "report/view/follow.hpp"
#include "report/view/gate.hpp"
#include "report/view/open_run.hpp"
#include "report/view/show.hpp"
#include "report/view/terminal.hpp"

namespace mpireq::view {
namespace {

constexpr int exit_gate = 1;
constexpr int exit_refused = 2;

void name_unreadable(std::span<const analyse::Unreadable> files) {
  const std::size_t shown = std::min<std::size_t>(files.size(), 20);
  for (const auto& [path, cause, is_older] : files.first(shown)) {
    complain(fmt::format("cannot read {}: {}", path, cause));
  }
  if (shown < files.size()) {
    complain(fmt::format("cannot read {} more files", files.size() - shown));
  }
}

// A launch that fails leaves no run, so the newest may not be the one that the user has in mind.
void name_found_run(const analyse::Run& run) {
  const auto start = static_cast<std::time_t>(run.start_unix_ns / 1'000'000'000);
  std::tm local{};
  localtime_r(&start, &local);
  complain(fmt::format("showed the run in {}, started {:%F %T}", run.folder, local));
}

int view(const Options& options) {
  symbolize::stay_offline();
  symbolize::Symbolizer symbolizer;
  const analyse::Run run =
      options.watch ? follow(options, symbolizer) : open_run(options, symbolizer);
  name_unreadable(run.unreadable);
  show(run, options);
  // A script may read both streams as one.
  if (options.folder_was_searched && is_terminal(stderr)) name_found_run(run);
  return !options.fail_on.empty() && !passes_gate(run, options) ? exit_gate : 0;
}

}  // namespace
}  // namespace mpireq::view

int main(int argc, char** argv) {
  std::optional<mpireq::view::Options> options;
  try {
    options = mpireq::view::parse_options(argc, argv);
    return options ? mpireq::view::view(*options) : 0;
  } catch (const mpireq::view::NothingToShow& error) {
    mpireq::view::name_unreadable(error.unreadable);
    mpireq::view::complain(error.what());
    const bool all_missing = dynamic_cast<const mpireq::view::NoRank*>(&error) != nullptr;
    if (all_missing && !options->fail_on.empty() && options->allow_incomplete) return 0;
  } catch (const std::exception& error) {
    mpireq::view::complain(error.what());
  }
  return mpireq::view::exit_refused;
}
