#include "report/format/read_state.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>

#include "report/format/descriptor.hpp"
#include "report/format/live_state_path.hpp"
#include "report/format/state_reader.hpp"

namespace mpireq::format {
namespace {

constexpr std::int64_t largest_state = std::int64_t{16} << 30;

// What is not simply copied.
void read_header(const state::Header& header, bool alive, RankReport& report) {
  if (header.rank < 0 || header.rank >= header.size) {
    throw std::runtime_error("the state's header is damaged");
  }
  constexpr std::array levels{"single", "funneled", "serialized", "multiple"};
  report.thread_level = levels[std::min<std::size_t>(header.thread_level, levels.size() - 1)];
  report.finalizing = header.finalizing != 0 && header.end == state::End::running;
  report.end = alive ? "running" : "died";
  if (header.end == state::End::finalized) report.end = "finalized";
  if (header.end == state::End::exit_called && !alive) report.end_cause = "exit";
  if (header.end == state::End::abort_called) report.end_code = header.end_code;
  if (header.end == state::End::abort_called || header.end == state::End::mpi_error) {
    report.end = "aborted";
    report.end_cause = report.end_code ? "MPI_Abort" : "mpi-error";
  }
  const auto length = std::min<std::size_t>(header.timeline_length, header.timeline.size());
  report.timeline = {header.timeline_interval_ns,
                     {header.timeline.begin(), header.timeline.begin() + length}};
}

// A copy, not a mapping: the file may shrink, and a running rank changes it.
RankReport read_file(const std::string& path, std::size_t most_bytes) {
  const Descriptor file(path, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  if (fstat(file.number(), &status) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  if (!S_ISREG(status.st_mode)) throw std::runtime_error("it is not a regular file");
  if (status.st_size > largest_state) throw std::runtime_error("it is past the limit of 16 GiB");
  flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  const bool alive = fcntl(file.number(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  const std::string bytes = read_all(file, std::min<std::size_t>(status.st_size, most_bytes));
  return read_state(std::as_bytes(std::span(bytes)), alive);
}

}  // namespace

RankReport read_state(const std::vector<std::span<const std::byte>>& segments, bool alive) {
  const state::View view(segments);
  std::optional<state::Header> header;
  view.each<state::Header>([&](const auto*, const state::Header& record) { header = record; });
  if (!header) throw std::runtime_error("the state is cut short before the end of its header");

  RankReport report;
  StateReader reader(view, *header, report);
  report = reader.read<RankReport>(*header);
  read_header(*header, alive, report);
  report.from_copy =
      view.is_copy() && header->end == state::End::running && header->crash_signal == 0;
  if (report.from_copy && !alive) {
    report.notes.emplace_back(
        "only a copy of the state could be read here, so the last second or more before the end is "
        "missing; mpireq-view on a rank's own host reads all of it");
  }
  view.each<state::Note>([&](const auto*, const state::Note& note) {
    if (note.text[0] != 0) report.notes.push_back(state::text(note.text));
  });
  std::uint64_t bytes = 0;
  for (const auto segment : segments) bytes += segment.size();
  if (view.damaged() || bytes < header->state_bytes) {
    report.incomplete = true;
    report.notes.emplace_back("the state is cut short or damaged: some figures are missing");
  }
  reader.read_sites();
  reader.read_objects();
  reader.read_collectives();
  reader.read_windows();
  reader.read_profile();
  reader.read_requests();
  reader.read_threads();
  reader.read_stacks();
  reader.read_findings();
  reader.read_messages();
  reader.read_buffers();
  reader.read_events();
  return report;
}

RankReport read_state(std::span<const std::byte> file, bool alive) {
  if (file.empty()) throw std::runtime_error("the file is empty");
  std::vector<std::span<const std::byte>> segments;
  // A rank that dies while its state grows leaves a hole, so look on for the next segment.
  for (std::size_t offset = 0; offset + sizeof(state::Segment) <= file.size();) {
    const auto segment = state::View::copy<state::Segment>(file.subspan(offset));
    const bool whole = segment.magic == state::magic && segment.size >= state::segment_alignment;
    if (offset == 0 && !whole) break;
    if (whole && segment.version > state::version) {
      throw std::runtime_error(
          fmt::format("the state has layout {}, from a newer mpireq; this one reads up to {}",
                      segment.version, state::version));
    }
    const auto size =
        std::min(whole ? segment.size : state::segment_alignment, file.size() - offset);
    if (whole) segments.push_back(file.subspan(offset, size));
    offset += size;
  }
  if (segments.empty()) throw std::runtime_error("the file is no mpireq state, or is cut short");
  return read_state(segments, alive);
}

RankReport read_state_header(const std::string& path) {
  return read_file(path, state::header_bytes);
}

RankReport read_state_file(const std::string& path) {
  try {
    const RankReport head = read_state_header(path);
    return read_file(live_state_path(head.job, head.rank, head.start_unix_ns), SIZE_MAX);
  } catch (const std::runtime_error&) {  // Mostly there is none, or it is another user's.
    return read_file(path, SIZE_MAX);
  }
}

}  // namespace mpireq::format
