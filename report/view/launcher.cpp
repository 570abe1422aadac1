#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <memory>

#include "report/load/files.hpp"
#include "report/render/page.hpp"
#include "report/view/marker.hpp"
#include "report/view/open_run.hpp"
#include "report/view/read_baseline.hpp"
#include "report/view/read_suppressions.hpp"
#include "report/view/view.hpp"

namespace mpireq::view {
namespace {

// In mpireq-run's name, which is the program that the user started.
void tell(std::vector<std::string> lines) {
  for (std::string& line : lines) line = render::printable(line);
  std::fputs(fmt::format("mpireq-run: {}\n", fmt::join(lines, "\n")).c_str(), stderr);
}

bool suppressions_are_usable(const std::string& path) try {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot read the suppressions file '" + path + "'");
  }
  if (!S_ISREG(status.st_mode) && !S_ISCHR(status.st_mode)) {
    throw std::runtime_error("the suppressions are read before and after the job, so '" + path +
                             "' must be a plain file");
  }
  read_suppressions(path);
  return true;
} catch (const std::runtime_error& error) {
  tell({error.what()});
  return false;
}

bool baseline_is_usable(const std::string& path) try {
  read_baseline(path);
  return true;
} catch (const std::runtime_error& error) {
  tell({error.what()});
  return false;
}

// By name, not by time: the hosts and the two folders may have different clocks.
std::set<std::string> new_rank_files(const Options& options, const Marker& marker) {
  std::set<std::string> files;
  std::error_code ignored;
  for (const std::string& folder : {options.folder, options.state_folder}) {
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
      if (load::is_rank_file(entry.path().filename().native())) files.insert(entry.path());
    }
  }
  for (const std::string& path : marker.earlier_files) files.erase(path);
  return files;
}

bool passes_in_silence(const Options& options) try {
  symbolize::Symbolizer symbolizer;
  return passes_gate(open_run(options, symbolizer), options, [](std::string_view) {});
} catch (const NoRank&) {
  return options.allow_incomplete;
} catch (const std::exception&) {
  return false;
}

bool inner_runs_pass(Options options, const Marker& marker) {
  options.collect = options.ended = false;
  options.exit_status = 0;
  bool all_pass = true;
  for (const auto& inner : marker.inner_runs) {
    std::tie(options.run, options.folder) = inner;
    if (passes_in_silence(options)) continue;
    tell({"the command's own run " + options.run + ", in '" + options.folder + "', does not pass"});
    all_pass = false;
  }
  return all_pass;
}

bool finish_run(const Options& options, const std::vector<std::string>& words) {
  const bool failed = words.at(0) == "1";
  const bool named_folder = words.at(1) == "1";
  const std::string path = marker_path(options.folder, options.run);
  const Marker marker = read_marker(path);
  const bool reported = !new_rank_files(options, marker).empty();
  const std::unique_ptr<const char, int (*)(const char*)> remove_marker(
      reported || !named_folder ? path.c_str() : nullptr, unlink);

  Options own = options;
  own.allow_incomplete = options.allow_incomplete || failed;  // its status already says so
  own.ignore_write_errors = true;
  const bool gated = !options.fail_on.empty();
  const bool passes = (reported ? view(own) : options.allow_incomplete) &&
                      (!gated || inner_runs_pass(options, marker));
  if (reported) return passes;
  tell(why_no_report({words.begin() + 2, words.end()}, options.folder, failed));
  if (gated && !passes && !failed) {
    tell({"the run does not pass, as no rank was seen; --allow-incomplete lets it pass"});
  }
  return passes;
}

}  // namespace

bool answer_launcher(std::span<char*> arguments) {
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  const std::string_view step = arguments.front();
  const auto dashes = std::ranges::find(arguments, std::string_view("--"));
  const std::vector<std::string> words(dashes + (dashes != arguments.end()), arguments.end());
  if (step == "check") {
    return (words.back() == "baseline" ? baseline_is_usable : suppressions_are_usable)(words.at(0));
  }

  const Options options = parse_options(int(dashes - arguments.begin()), arguments.data()).value();
  const std::string path = marker_path(options.folder, options.run);
  if (step == "finish") return finish_run(options, words);
  if (step == "unfinished") {
    return std::ranges::any_of(new_rank_files(options, read_marker(path)),
                               [](const auto& file) { return file.ends_with(".state"); });
  }
  if (step != "start") throw std::runtime_error(fmt::format("--launcher has no step {}", step));
  write_marker(path, {.earlier_files = new_rank_files(options, {})}, true);
  if (!words.at(0).empty() && !words.at(1).empty()) {  // The outer run must judge this one too.
    const Marker entry{.inner_runs = {{options.run, options.folder}}};
    write_marker(marker_path(words[0], words[1]), entry, false);
  }
  return true;
}

}  // namespace mpireq::view
