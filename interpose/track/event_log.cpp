// The buffer lies in the state, and so outlasts a kill. The file is only written with pwrite(),
// which can do no worse than fail.
#include "interpose/track/event_log.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "interpose/runtime/errno_and_cancel_guard.hpp"
#include "interpose/runtime/never_destroyed.hpp"
#include "interpose/runtime/options.hpp"
#include "interpose/runtime/say.hpp"
#include "interpose/track/arena.hpp"
#include "interpose/track/own_file.hpp"
#include "interpose/track/rank.hpp"
#include "report/format/descriptor.hpp"

namespace mpireq::track {
namespace {

constexpr std::size_t log_buffer_bytes =
    state::EventLog::buffer_records * sizeof(state::EventBytes);

auto&& log_file = runtime::NeverDestroyed<OwnFile>().value;
int log_descriptor = -1;  // of whoever holds the log's lock
std::uint8_t* log_buffer = nullptr;
std::array<std::uint8_t, format::longest_entry> discarded_entry;

// The program needs room for its own files, and the rank for its report.
bool leaves_room(int file) {
  constexpr std::uint64_t enough = 256 << 20;
  struct statfs disk {};
  return fstatfs(file, &disk) != 0 || disk.f_bavail >= disk.f_blocks / 10 ||
         disk.f_bavail * disk.f_bsize >= enough;
}

// Returns errno's value.
int write_log(int file, std::span<const std::uint8_t> bytes, std::uint64_t offset) {
  if (file < 0 || !format::may_grow_to(offset + bytes.size())) return errno;
  const bool is_next_mebibyte = offset >> 20 != (offset + bytes.size()) >> 20;
  if (is_next_mebibyte && !leaves_room(file)) return ENOSPC;
  return write_at(file, std::as_bytes(bytes), offset);
}

void stop_log(state::EventLog& log, std::string_view cause) {
  log.stopped_ns = std::max<std::uint64_t>(elapsed_ns(), 1);
  logging = false;
  note(fmt::format("the event log stopped early: {}", cause));
}

}  // namespace

void open_event_log(const std::string& folder, const std::string& stem) {
  const std::string name = stem + ".events";
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  if (const int error = log_file.create(folder + '/' + name, 0644)) {
    const std::string text =
        fmt::format("cannot keep an event log in {}: {}", folder, std::strerror(error));
    note(text);
    return runtime::say_once_per_host("events", text);
  }
  auto* buffer = Arena::publish(arena.allocate<state::EventBytes>(state::EventLog::buffer_records));
  auto* log = arena.allocate<state::EventLog>();
  assign(log->file, name);
  log->buffer = buffer;
  log_buffer = reinterpret_cast<std::uint8_t*>(buffer);
  const auto [tick, unix_ns] = runtime::read_clocks(CLOCK_REALTIME);
  log->start_unix_ns = unix_ns;
  log->is_timed = tracing;
  LogWriter::place = {.next = log_buffer,
                      .limit = log_buffer,
                      .address_of_start = runtime::bits(log_buffer),
                      .log = Arena::publish(log),
                      .tick = tick};
  log_start_tick = tick;
  event_log = log;
  pthread_atfork(nullptr, nullptr, [] { logging = false; });
  logging = true;
}

std::uint8_t* LogWriter::make_room(std::uint8_t* next) {
  const runtime::ErrnoAndCancelGuard guard;
  place.limit = discarded_entry.data();
  if (!logging) return discarded_entry.data();
  state::EventLog& log = *place.log;
  const std::span bytes(log_buffer, next);
  const std::uint64_t end = log.written + bytes.size();
  log.end.atomic().store(end, std::memory_order_release);
  if (!bytes.empty()) {
    if (!log_file.is_open_as(log_descriptor)) log_descriptor = log_file.open_again();
    if (const int error = write_log(log_descriptor, bytes, log.written)) {
      stop_log(log, error == ENOSPC ? "the disk is nearly full" : std::strerror(error));
      return discarded_entry.data();
    }
  }
  // Before any byte of the buffer changes: save_event_log() relies on that.
  log.written.atomic().exchange(end);
  const std::uint64_t room = runtime::span(end, runtime::options().trace_limit);
  if (room < format::longest_entry) {
    stop_log(log, "it reached --trace-limit");
    return discarded_entry.data();
  }
  place.address_of_start = runtime::bits(log_buffer) - end;
  place.limit = log_buffer + std::min(room, log_buffer_bytes) - format::longest_entry;
  return log_buffer;
}

// The buffer's bytes change only after `written` has, and are the same whoever writes them out.
void save_event_log() {
  static std::uint64_t saved = 0;
  const state::EventLog* log = event_log;
  if (!log) return;
  const std::uint64_t written = log->written.atomic().load();
  const std::uint64_t end = log->end.atomic().load();
  if (end == std::max(written, saved) || end - written > log_buffer_bytes) return;
  const std::vector<std::uint8_t> copy(log_buffer, log_buffer + (end - written));
  if (log->written.atomic().fetch_add(0) != written) return;  // which the copying cannot pass
  const int file = log_file.open_again();
  if (write_log(file, copy, written) == 0) saved = end;
  if (file >= 0) close(file);
}

void flush_event_log() {
  if (!logging) return;
  LogWriter writer;
  writer.next_ = LogWriter::make_room(writer.next_);
  if (log_file.is_open_as(log_descriptor)) close(log_descriptor);
  log_descriptor = -1;
}

void LogWriter::define(Communicator& communicator) {
  communicator.is_logged = true;
  for (const state::Group& group : {communicator.local, communicator.remote}) {
    for (const state::RankRun& run : std::span(group.runs, group.run_count)) {
      put<LogEntry::ranks>(run.first, run.stride, run.count);
    }
  }
  put<LogEntry::communicator>(communicator.serial.own(),
                              communicator.order_unknown ? 0 : communicator.id,
                              communicator.local.size, communicator.remote.size);
}

void LogWriter::define(const Signature& signature) {
  signature.log_number = ++place.signatures;
  for (const auto& [type, bytes] : signature.stretches) {
    std::array<std::int64_t, 4> name{};
    type.copy(reinterpret_cast<char*>(name.data()), sizeof name);
    put<LogEntry::stretch>(bytes, name[0], name[1], name[2], name[3]);
  }
  put<LogEntry::signature>();
}

}  // namespace mpireq::track
