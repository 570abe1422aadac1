#include "report/view/collect.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "report/format/write_report.hpp"
#include "report/load/read_rank.hpp"
#include "report/view/terminal.hpp"

namespace mpireq::view {
namespace {

constexpr std::string_view symbols_extension = ".symbols";
constexpr std::string_view ended_extension = ".ended";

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

void collect_state(const load::RankFile& state) {
  const auto report = load::read_rank(state);
  if (report.end == "running") return;
  // Another viewer may have got there first.
  if (access(state.report_path.c_str(), F_OK) == 0) return;
  format::create_atomically(state.report_path, format::to_json(report));
  if (unlink(state.path.c_str()) != 0) {
    throw std::system_error(errno, std::generic_category(), state.path);
  }
}

}  // namespace

void collect(const analyse::Run& run, const std::vector<load::RankFile>& states,
             const symbolize::Symbolizer& symbolizer, bool ended) {
  std::vector<std::string> failures;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      failures.emplace_back(error.what());
    }
  };
  for (const auto& state : states) attempt([&] { collect_state(state); });
  attempt([&] { replace_file(path_of(run, symbols_extension), to_json(symbolizer.learnt())); });
  if (ended) attempt([&] { replace_file(path_of(run, ended_extension), ""); });
  if (failures.empty()) return;
  complain(
      fmt::format("cannot collect: {}{}", failures.front(),
                  failures.size() > 1 ? fmt::format(" (and {} more)", failures.size() - 1) : ""));
}

bool was_ended(const analyse::Run& run) {
  return access(path_of(run, ended_extension).c_str(), F_OK) == 0;
}

std::vector<analyse::Unreadable> restore_symbols(const std::string& folder,
                                                 symbolize::Symbolizer& symbolizer) {
  std::vector<analyse::Unreadable> unreadable;
  for (const std::string& path : load::files_in(folder, symbols_extension)) {
    try {
      symbolizer.restore(symbolize::read_symbols(path));
    } catch (const std::runtime_error& error) {
      unreadable.push_back({path, error.what()});
    }
  }
  return unreadable;
}

}  // namespace mpireq::view
