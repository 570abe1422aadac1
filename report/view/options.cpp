#include "report/view/options.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <filesystem>

#include "report/format/checks.hpp"
#include "report/load/files.hpp"
#include "report/symbolize/names.hpp"
#include "report/view/read_baseline.hpp"
#include "report/view/read_suppressions.hpp"

namespace mpireq::view {
namespace {

std::string footer() {
  std::string text = "Checks (* needs mpireq-run --check):\n";
  for (const auto& check : format::checks) {
    text += fmt::format("  {:<16}{} {}\n", check.name, check.needs_check_mode ? '*' : ' ',
                        check.explanation);
  }
  return text + "\nExit status: 0; 1 for --fail-on; 2 for wrong usage or nothing readable.";
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const auto& format : render::formats()) names.emplace_back(format.name);
  return names;
}

// Without --format, "-o run.json" means JSON.
void choose_format(Options& options) {
  const std::string extension =
      symbolize::lower_case(std::filesystem::path(options.output).extension().native());
  const std::string wanted =
      options.format.empty() && !extension.empty() ? extension.substr(1) : options.format;
  const auto formats = render::formats();
  const auto found = std::ranges::find_if(formats, [&](const render::Format& format) {
    return !wanted.empty() && (wanted == format.name || wanted == format.extension);
  });
  options.renderer = found != formats.end() ? &*found : &formats.front();
  options.format_was_guessed =
      found == formats.end() && !extension.empty() && !options.print_suppressions;
}

std::string source_root(const std::string& given) {
  std::error_code error;
  const auto here = std::filesystem::current_path(error);
  // It need not exist: the program may have been built on another machine.
  if (!given.empty()) return weakly_canonical(here / given, error);
  for (auto folder = here; folder.has_relative_path(); folder = folder.parent_path()) {
    if (exists(folder / ".git", error)) return folder;
  }
  return here;
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
  Options options;
  CLI::App app("Shows what mpireq recorded of a run: its faults, and where its MPI time went.",
               "mpireq-view");
  app.footer(footer());
  app.set_version_flag("--version", "mpireq-view " MPIREQ_VERSION_STRING);
  const auto add = [&](const char* name, const char* value, auto& target, const char* help) {
    if constexpr (std::is_same_v<decltype(target), bool&>) return app.add_flag(name, target, help);
    return app.add_option(name, target, help)->type_name(value)->allow_extra_args(false);
  };
  add("DIR", "", options.folder, "A run's folder (default: the newest under this one)");
#include "options/viewer_flags.inc"
  for (const char* of_one_run :
       {"--run", "--rank", "--watch", "--collect", "--ended", "--exit-status", "--state-dir"}) {
    app.get_option("--all-runs")->excludes(of_one_run);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    app.exit(done);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(fmt::format("{} (see mpireq-view --help)", error.what()));
  }

  if (options.output == "-") options.output.clear();
  choose_format(options);
  if (options.renderer->name != "text" &&
      (options.brief || options.details || options.print_suppressions)) {
    throw std::runtime_error(
        "--brief, --details and --print-suppressions go only with --format text");
  }
  if (options.watch && options.output.empty() && options.renderer->name != "text") {
    throw std::runtime_error("--watch draws on standard output, so this --format needs --output");
  }
  if (app.count("--rank") != 0) options.ranks = analyse::RankFilter(options.rank);
  for (const std::string& path : options.suppression_files) {
    for (auto& line : read_suppressions(path)) options.suppressions.push_back(std::move(line));
  }
  if (app.count("--baseline") != 0) options.baseline = read_baseline(options.baseline_file);
  if (std::error_code error;
      std::filesystem::equivalent(options.baseline_file, options.output, error)) {
    throw std::runtime_error(
        "--output would drop the known findings from the baseline; renew it without --baseline");
  }
  if (app.count("--compare") != 0 && options.compare.empty()) {
    throw std::runtime_error("--compare needs the folder of an earlier run");
  }
  options.source_root = source_root(options.source_root);
  if (options.all_runs && options.folder.empty()) options.folder = ".";
  options.folder_was_searched = options.folder.empty();
  if (options.folder_was_searched) options.folder = load::newest_folder();
  return options;
}

}  // namespace mpireq::view
