#include "report/view/options.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "report/load/files.hpp"
#include "report/symbolize/names.hpp"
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
const render::Format* choose_format(const std::string& name, const std::string& output) {
  const std::string file = symbolize::lower_case(output);
  for (const auto& format : render::formats()) {
    if (name.empty() ? file.ends_with(fmt::format(".{}", format.name)) : name == format.name) {
      return &format;
    }
  }
  return &render::formats().front();
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
  Options options;
  std::string format;
  std::string ranks;
  std::string fail_on;

  CLI::App app("Shows what mpireq recorded of a run: its faults, and where its MPI time went.",
               "mpireq-view");
  app.footer(footer());
  app.set_version_flag("--version", "mpireq-view " MPIREQ_VERSION_STRING);
  const auto option = [&](const char* name, const char* value, auto& target, const char* help) {
    return app.add_option(name, target, help)->type_name(value)->allow_extra_args(false);
  };
  option("DIR", "", options.folder, "A run's folder (default: the newest under this one)");
  option("--format", "NAME", format, "The default is text, or the extension of --output")
      ->transform(CLI::IsMember(format_names(), CLI::ignore_case));
  option("-o,--output", "FILE", options.output, "Write here, not to standard output");
  const auto* rank = option("--rank", "LIST", ranks, "Show only these ranks, such as 0,4-7");
  option("--top", "N", options.top, "Rows in each table of the text (default 8)")
      ->check(CLI::Range(1, 1'000'000).description(""));
  app.add_flag("--brief", options.brief, "Only the findings and a few lines of summary");
  app.add_flag("--details", options.details, "Add the stack, sizes and spread of each top site")
      ->excludes("--brief");
  option("--fail-on", "LEVEL", fail_on, "Exit 1 for a finding this grave, or a run not seen whole")
      ->transform(CLI::IsMember({"error", "warning"}, CLI::ignore_case));
  app.add_flag("--allow-incomplete", options.allow_incomplete,
               "Let --fail-on pass although ranks are missing or unfinished");
  option("--suppressions", "FILE", options.suppression_files,
         "Hide findings by check:pattern lines");
  app.add_flag("--print-suppressions", options.print_suppressions,
               "Print the lines that would hide the present findings");
  option("--run", "ID", options.run, "Which of the folder's runs (default: the newest)");
  option("--state-dir", "DIR", options.state_folder, "Where the ranks kept their live state");
  app.add_flag("--collect", options.collect,
               "Turn dead ranks' states into reports, and save symbols in DIR");
  app.add_flag("--ended", options.ended, "The job was ended by a time limit or Ctrl-C");
  option("--exit-status", "N", options.exit_status, "The job's, so that a failure is told as one")
      ->check(CLI::Range(0, 255).description(""));
  app.add_flag("--watch", options.watch, "Show a running job each second, then its report");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    app.exit(done);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(fmt::format("{} (see mpireq-view --help)", error.what()));
  }

  if (options.output == "-") options.output.clear();
  options.format = choose_format(format, options.output);
  if (options.format->name != "text" &&
      (options.brief || options.details || options.print_suppressions)) {
    throw std::runtime_error(
        "--brief, --details and --print-suppressions go only with --format text");
  }
  if (options.watch && options.output.empty() && options.format->name != "text") {
    throw std::runtime_error("--watch draws on standard output, so this --format needs --output");
  }
  if (rank->count() != 0) options.ranks = analyse::RankFilter(ranks);
  if (!fail_on.empty()) {
    options.fail_on = fail_on == "error" ? format::Severity::error : format::Severity::warning;
  }
  for (const std::string& path : options.suppression_files) {
    for (auto& line : read_suppressions(path)) options.suppressions.push_back(std::move(line));
  }
  options.folder_was_searched = options.folder.empty();
  if (options.folder_was_searched) options.folder = load::newest_folder();
  return options;
}

}  // namespace mpireq::view
