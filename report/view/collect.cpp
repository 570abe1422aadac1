#include "report/view/collect.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "report/format/live_state_path.hpp"
#include "report/format/write_report.hpp"
#include "report/load/read_all.hpp"
#include "report/view/terminal.hpp"

namespace mpireq::view {
namespace {

constexpr std::string_view symbols_extension = ".symbols";
constexpr std::string_view ended_extension = ".ended";
constexpr std::string_view status_extension = ".status";

std::string path_of(const analyse::Run& run, std::string_view extension) {
  return fmt::format("{}/{}{}", run.folder, run.id, extension);
}

void replace_file(const std::string& path, std::string_view content) {
  const std::string temporary = fmt::format("{}.{}.tmp", path, getpid());
  format::create_atomically(temporary, content);
  if (std::rename(temporary.c_str(), path.c_str()) != 0) {
    const int error = errno;
    unlink(temporary.c_str());
    throw std::system_error(error, std::generic_category(), path);
  }
}

void collect_state(const load::RankFile& state, const std::string& state_folder) {
  const auto report = load::read_rank(state);
  if (report.end == "running") return;
  // Another viewer may have got there first.
  if (access(state.report_path.c_str(), F_OK) == 0) return;
  format::create_atomically(state.report_path, format::to_json(report));
  if (unlink(state.path.c_str()) != 0) {
    throw std::system_error(errno, std::generic_category(), state.path);
  }
  // There may be a second copy, and on the rank's own host the live state.
  if (!state_folder.empty()) {
    unlink((state_folder / std::filesystem::path(state.path).filename()).c_str());
  }
  unlink(format::live_state_path(report.job, report.rank, report.start_unix_ns).c_str());
}

}  // namespace

void collect(const analyse::Run& run, const std::vector<load::RankFile>& states,
             const symbolize::Symbolizer& symbolizer, const Options& options) {
  std::vector<std::string> failures;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      failures.emplace_back(error.what());
    }
  };
  for (const auto& state : states) attempt([&] { collect_state(state, options.state_folder); });
  attempt([&] { replace_file(path_of(run, symbols_extension), to_json(symbolizer.learnt())); });
  if (options.ended) attempt([&] { replace_file(path_of(run, ended_extension), ""); });
  if (options.exit_status != 0) {
    const std::string status = fmt::format("{}\n", options.exit_status);
    attempt([&] { replace_file(path_of(run, status_extension), status); });
  }
  if (failures.empty()) return;
  complain(
      fmt::format("cannot collect: {}{}", failures.front(),
                  failures.size() > 1 ? fmt::format(" (and {} more)", failures.size() - 1) : ""));
}

bool was_ended(const analyse::Run& run) {
  return access(path_of(run, ended_extension).c_str(), F_OK) == 0;
}

int saved_exit_status(const analyse::Run& run) {
  const std::string path = path_of(run, status_extension);
  int status = 0;
  if (symbolize::regular_file(path)) std::ifstream(path) >> status;
  return status;
}

void restore_symbols(analyse::Run& run, symbolize::Symbolizer& symbolizer) {
  const auto restore = [&symbolizer](const std::string& path) -> std::string {
    try {
      symbolizer.restore(symbolize::read_symbols(path));
      return "";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  };
  const std::string own = path_of(run, symbols_extension);
  if (const auto cause = access(own.c_str(), F_OK) == 0 ? restore(own) : ""; !cause.empty()) {
    run.unreadable.push_back({own, cause});
  }
  symbolizer.on_missing_file = [restore, folder = run.folder] {
    for (const std::string& path : load::files_in(folder, symbols_extension)) restore(path);
  };
}

}  // namespace mpireq::view
