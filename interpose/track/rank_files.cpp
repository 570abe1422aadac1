#include "interpose/track/rank_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "interpose/runtime/discreet.hpp"
#include "interpose/runtime/job_name.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/track/rank.hpp"
#include "report/format/descriptor.hpp"
#include "report/format/read_state.hpp"
#include "report/format/write_report.hpp"

namespace mpireq::track {
namespace {

namespace fs = std::filesystem;

struct Files {
  std::string output;
  std::string stem;
  std::string state;  // empty if there is none
  bool reported = false;
};
Files& files = *new Files;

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

// Above the descriptors that a program may take for granted: with its standard output closed, our
// file would otherwise get that number, and its text. No one else may write to it, whatever the
// umask: the rank follows the pointers in its state.
int create_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
  if (file < 0 || file > STDERR_FILENO) return file;
  const int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(file);
  return moved;
}

// Picks a stem that no earlier run has used, for either file.
int create_unused(const std::string& folder) {
  const std::string first = files.stem;
  for (int attempt = 1; attempt < 10'000; files.stem = fmt::format("{}.{}", first, attempt++)) {
    const auto report = fmt::format("{}/{}.json", files.output, files.stem);
    if (std::error_code absent; fs::exists(fs::symlink_status(report, absent))) continue;
    const int file = create_file(fmt::format("{}/{}.state", folder, files.stem));
    if (file >= 0 || errno != EEXIST) return file;
  }
  return -1;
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

void create_state_file(int rank, Arena::Overflow overflow) {
  const runtime::Options& options = runtime::options();
  files.output =
      absolute(options.output.empty() ? "mpireq-" + runtime::job_name() : options.output);
  files.stem = fmt::format("rank-{}.{}", rank, runtime::job_name());
  const std::string folder = options.state_dir.empty() ? files.output : absolute(options.state_dir);

  std::error_code error;
  fs::create_directories(folder, error);
  if (!error) {
    const int file = create_unused(folder);
    error.assign(file < 0 ? errno : arena.back_with(file, overflow), std::generic_category());
    const auto path = fmt::format("{}/{}.state", folder, files.stem);
    if (!error) {
      // The lock tells a viewer that the rank is alive: it goes however the process ends.
      flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
      fcntl(file, F_SETLK, &lock);
      files.state = path;
      return;
    }
    if (file >= 0) {
      close(file);
      unlink(path.c_str());
    }
  }
  complain(fmt::format("cannot keep a state file in {}: {}; the job runs on, tracked in memory",
                       folder, error.message()));
}

const std::string& output_folder() { return files.output; }

std::string view_command() {
  const auto quoted = [](const std::string& path) {
    std::string result = "'";
    for (const char letter : path) result += letter == '\'' ? "'\\''" : std::string(1, letter);
    return result + "'";
  };
  const std::string& state_dir = runtime::options().state_dir;
  return fmt::format("mpireq-view {}{}",
                     state_dir.empty() ? "" : "--state-dir " + quoted(absolute(state_dir)) + ' ',
                     quoted(files.output));
}

void flush_state_file() {
  for (const auto segment : arena.segments()) {
    msync(const_cast<std::byte*>(segment.data()), segment.size(), MS_SYNC);
  }
}

bool take_turn(const char* topic, int most) {
  std::error_code ignored;
  fs::create_directories(files.output, ignored);
  for (int turn = 0; turn < most; ++turn) {
    const int file = create_file(turn_file(topic, turn));
    if (file >= 0) return close(file) == 0;
    if (errno != EEXIST) return header->rank < most;
  }
  return false;
}

bool write_final_report() {
  const runtime::Discreet discreet;
  const format::RankReport report = format::read_state(arena.segments(), true);
  if (files.reported) unlink(fmt::format("{}/{}.json", files.output, files.stem).c_str());
  // The slash follows a link, which the user may well name as the output folder.
  files.reported = write_report(files.output + '/', report);
  if (files.reported && !files.state.empty()) unlink(files.state.c_str());
  return !report.findings.empty();
}

void write_snapshot() {
  static std::atomic<int> count;
  const runtime::Discreet discreet;
  write_report(fmt::format("{}/snapshot-{}", files.output, ++count),
               format::read_state(arena.segments(), true));
}

}  // namespace mpireq::track
