#include "report/view/command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "report/render/page.hpp"

namespace mpireq::view {
namespace {

namespace fs = std::filesystem;

std::string shell_word(std::string_view word) {
  const bool plain = std::all_of(word.begin(), word.end(), [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-./+,:@").find(char(letter)) != std::string_view::npos;
  });
  if (plain) return std::string(word);
  const bool printable = render::printable(word) == word;
  std::string quoted = printable ? "'" : "$'";
  for (const char letter : word) {
    if (!printable) {
      quoted += std::isalnum(letter & 0xff) != 0 ? std::string(1, letter)
                                                 : fmt::format("\\x{:02x}", letter & 0xff);
    } else if (letter == '\'') {
      quoted += "'\\''";
    } else {
      quoted += letter;
    }
  }
  return quoted + '\'';
}

// From the current folder, if it lies below that.
std::string short_path(const fs::path& path) {
  std::error_code error;
  std::string text = path.lexically_relative(fs::current_path(error));
  if (text.empty() || text.starts_with("..")) text = path;
  return text.starts_with('-') ? "./" + text : text;
}

// Its bare name if the shell would find this very program by it.
std::string viewer() {
  std::error_code error;
  const fs::path self = fs::read_symlink("/proc/self/exe", error);
  for (const std::string& candidate : on_path("mpireq-view")) {
    if (fs::equivalent(candidate, self, error)) return "mpireq-view";
    if (fs::exists(candidate, error)) break;
  }
  const std::string path = self.empty() ? "mpireq-view" : short_path(self);
  return self.empty() || path.find('/') != std::string::npos ? path : "./" + path;
}

}  // namespace

std::vector<std::string> on_path(const std::string& name) {
  const char* variable = std::getenv("PATH");
  std::istringstream folders(variable != nullptr ? variable : "/bin:/usr/bin");
  std::vector<std::string> paths;
  for (std::string one; std::getline(folders, one, ':');) paths.push_back(fs::path(one) / name);
  return paths;
}

std::string command_for(const analyse::Run& run, const Options& options) {
  std::string command = shell_word(viewer());
  const auto add = [&](std::string_view option, const std::string& path) {
    command += fmt::format(" {}{}", option, shell_word(short_path(path)));
  };
  if (!run.other_runs.empty()) command += fmt::format(" --run={}", run.id);
  const bool running = std::ranges::any_of(run.jobs, &analyse::Job::running);
  if (!options.state_folder.empty() && (running || !options.collect)) {
    add("--state-dir ", options.state_folder);
  }
  if (options.ended && !options.collect) command += " --ended";
  for (const std::string& path : options.suppression_files) add("--suppressions ", path);
  if (options.baseline) add("--baseline ", options.baseline_file);
  if (!options.compare.empty()) add("--compare ", options.compare);
  if (options.all_runs) command += " --all-runs";
  add("", run.folder);
  return command;
}

}  // namespace mpireq::view
