#include "interpose/track/rank_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <utility>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/job_name.hpp"
#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/event_log.hpp"
#include "interpose/track/faults.hpp"
#include "interpose/track/live_state.hpp"
#include "interpose/track/rank.hpp"
#include "interpose/track/state_copy.hpp"
#include "report/format/descriptor.hpp"
#include "report/format/live_state_path.hpp"
#include "report/format/read_state.hpp"
#include "report/format/write_report.hpp"

namespace mpireq::track {
namespace {

namespace fs = std::filesystem;

struct Files {
  std::string output;  // absolute, as the program may change its working directory
  std::string state_folder;
  std::string stem;
  StateCopy state;
  StateCopy second_state;  // in the output folder, if that is another
  bool tried_second = false;
  bool reported = false;
};
auto&& files = runtime::NeverDestroyed<Files>().value;

// One line for the first failure; the next ones have the same cause.
void complain(const std::string& text) {
  static std::atomic_flag complained;
  if (!complained.test_and_set()) runtime::say_once_per_host("files", text);
}

std::string absolute(const std::string& path) {
  std::error_code error;
  const fs::path result = fs::absolute(path, error);
  return error ? path : result.string();
}

// Picks a stem that no earlier run has used, for either file. Returns errno's value.
int create_unused_state() {
  const std::string first = files.stem;
  for (int attempt = 1; attempt < 10'000; files.stem = fmt::format("{}.{}", first, attempt++)) {
    const auto report = fmt::format("{}/{}.json", files.output, files.stem);
    if (std::error_code absent; fs::exists(fs::symlink_status(report, absent))) continue;
    const int error =
        files.state.create(fmt::format("{}/{}.state", files.state_folder, files.stem));
    if (error != EEXIST) return error;
  }
  return EEXIST;
}

std::string shell_quoted(const std::string& path) {
  std::string result = "'";
  for (const char letter : path) result += letter == '\'' ? "'\\''" : std::string(1, letter);
  return result + "'";
}

// With no report, the terminal is all that is sure to reach the user. Only the viewer reads DWARF.
void say_findings(const format::RankReport& report) {
  constexpr std::size_t most = 10;
  for (const auto& finding :
       std::span(report.findings).first(std::min(report.findings.size(), most))) {
    const format::Site& site = report.sites[finding.site];
    std::string place = "an unknown place";
    if (!site.stack.empty()) {
      const format::Frame& frame = report.frames[site.stack.front()];
      place = frame.module
                  ? fmt::format("{}+{:#x}", report.modules[*frame.module].path, frame.offset)
                  : fmt::format("{}:{}", frame.file, frame.line);
    }
    runtime::say_once_per_host(
        finding.check + place,
        fmt::format("rank {}: {}: {}, by {} at {} [{}]", report.rank, finding.severity,
                    finding.message, site.routine, place, finding.check));
  }
  if (report.findings.empty() || !has_live_state()) return;
  runtime::say_once_per_host(
      "findings", fmt::format("for all findings and their lines, run on {} within an hour: "
                              "mpireq-view --run {} {}",
                              report.host, report.run, format::live_state_folder()));
}

bool write_report(const std::string& folder, const format::RankReport& report) {
  try {
    fs::create_directories(folder);
    const format::Descriptor opened(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW);
    format::create_atomically(files.stem + ".json", to_json(report), opened.number());
    return true;
  } catch (const std::system_error& error) {
    complain(fmt::format("cannot write a report in {}: {}", folder, error.code().message()));
    return false;
  }
}

std::string turn_file(const char* topic, int turn) {
  return fmt::format("{}/.{}.{}.{}", files.output, runtime::job_name(), topic, turn);
}

}  // namespace

void create_state_file(int rank) {
  const runtime::Options& options = runtime::options();
  files.output =
      absolute(options.output.empty() ? "mpireq-" + runtime::job_name() : options.output);
  files.stem = fmt::format("rank-{}.{}", rank, runtime::job_name());
  files.state_folder = options.state_dir.empty() ? files.output : absolute(options.state_dir);
  std::error_code error;
  fs::create_directories(files.state_folder, error);
  if (const int cause = error ? error.value() : create_unused_state()) {
    complain(fmt::format("cannot keep a state file in {}: {}; the job runs on, tracked in memory",
                         files.state_folder, std::strerror(cause)));
  }
  update_state_files(false);
}

void create_event_log() { open_event_log(files.output, files.stem); }

const std::string& output_folder() { return files.output; }

std::string view_command() {
  const bool apart = files.state_folder != files.output;
  return fmt::format("mpireq-view {}{}",
                     apart ? "--state-dir " + shell_quoted(files.state_folder) + ' ' : "",
                     shell_quoted(files.output));
}

void update_state_files(bool trouble) {
  touch_live_state();
  if (files.reported) return;
  save_event_log();
  if (trouble && files.state_folder != files.output && !std::exchange(files.tried_second, true)) {
    std::error_code ignored;
    fs::create_directories(files.output, ignored);
    files.second_state.create(fmt::format("{}/{}.state", files.output, files.stem));
  }
  if (files.second_state.exists()) files.second_state.update();
  if (const int error = files.state.exists() ? files.state.update() : 0) {
    complain(
        fmt::format("the state file in {} could not grow ({}); the job runs on, tracked in memory",
                    files.state_folder, std::strerror(error)));
  }
}

void sync_state_files() {
  files.state.sync();
  files.second_state.sync();
}

bool take_turn(const char* topic, int most) {
  std::error_code ignored;
  fs::create_directories(files.output, ignored);
  for (int turn = 0; turn < most; ++turn) {
    if (mknod(turn_file(topic, turn).c_str(), S_IFREG | 0644, 0) == 0) return true;
    if (errno != EEXIST) return header->rank < most;
  }
  return false;
}

void write_final_report() {
  const runtime::ErrnoAndCancelGuard guard;
  if (files.stem.empty()) return;  // A fault came before the folder was known.
  format::RankReport report;
  if (!gave_up) guarded(flush_event_log);
  try {
    report = format::read_state(arena.segments(), true);
    // The slash follows a link, which the user may well name as the output folder.
    files.reported = write_report(files.output + '/', report);
  } catch (const std::bad_alloc&) {
    runtime::say("there is no memory left to write the report, so the state is kept in its place");
    return update_state_files(true);
  }
  if (!files.reported) {
    update_state_files(true);
    if (!files.state.exists() && report.findings.empty()) remove_live_state();
    return say_findings(report);
  }
  files.state.remove();
  files.second_state.remove();
  remove_live_state();
  if (!report.findings.empty()) point_to_findings();
}

void withdraw_report() {
  if (!std::exchange(files.reported, false)) return;
  files.state.create(fmt::format("{}/{}.state", files.state_folder, files.stem));
  files.tried_second = false;
  header->end = state::End::running;
  update_state_files(false);
  unlink(fmt::format("{}/{}.json", files.output, files.stem).c_str());
}

bool say_unsaved_findings() {
  if (files.state.exists() || files.second_state.exists()) return false;
  const runtime::ErrnoAndCancelGuard guard;
  say_findings(format::read_state(arena.segments(), false));
  return true;
}

void point_to_findings() {
  if (!runtime::options().run.empty()) return;
  runtime::say_once_per_host("findings", "there are findings; see: " + view_command());
}

void write_snapshot() {
  static std::atomic<int> count;
  const runtime::ErrnoAndCancelGuard guard;
  write_report(fmt::format("{}/snapshot-{}", files.output, ++count),
               format::read_state(arena.segments(), true));
}

}  // namespace mpireq::track
