// Reads a rank's event log from its start, a little at a time.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/format/event_log.hpp"
#include "report/format/schema/events.hpp"

namespace mpireq::load {

struct LogEntry {
  format::Entry type = format::Entry::none;
  std::array<std::int64_t, format::most_values> values{};  // ticks and requests are summed up

  std::size_t request = 0;  // if it names one: the rank's requests have the numbers from 0

  std::int64_t operator[](std::size_t index) const { return values[index]; }
};

// It holds no descriptor between reads, since a job may have more ranks than a process has of
// those.
class LogReader {
 public:
  // `events` must outlive it.
  LogReader(const std::string& folder, const format::Events& events, std::size_t buffer_bytes);

  // False at the end, or where the log is cut short or makes no sense. The sites and threads that
  // it gives are valid.
  [[gnu::always_inline]] bool next(LogEntry& entry) {
    if (end_ - next_ < format::longest_entry && !refill()) return false;
    const std::uint8_t* bytes = &buffer_[next_];
    const std::size_t type = *bytes++;
    if (type == 0 || type >= format::value_counts.size()) return false;
    entry.type = static_cast<format::Entry>(type);
    for (std::size_t index = 0, count = format::value_counts[type]; index < count; ++index) {
      bytes = format::decode_value(bytes, entry.values[index]);
    }
    const std::size_t after = bytes - buffer_.data();
    if (after > end_ || !resolve(entry)) return false;
    next_ = after;
    ++position_;
    return true;
  }

  std::uint64_t position() const { return position_; }  // of the last entry, from 1
  bool has_read_all() const { return next_ == end_ && offset_ == events_.bytes; }
  const std::string& problem() const { return problem_; }  // with the file, if there was one

 private:
  bool refill();
  std::size_t read(std::uint8_t* into, std::size_t size);

  bool resolve(LogEntry& entry) {
    using enum format::Entry;
    const auto add = [](std::int64_t& sum, std::int64_t& step) {
      step = sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) + step);
    };
    const auto is_site = [&](std::uint64_t number) { return number < events_.sites.size(); };
    auto& values = entry.values;
    if (entry.type == enter) return add(tick_, values[1]), is_site(values[0]);
    if (entry.type == leave) add(tick_, values[0]);
    if (format::names_request(entry.type)) {
      add(request_, values[0]);
      auto& recent =
          recent_requests_[static_cast<std::uint64_t>(request_) % recent_requests_.size()];
      if (recent.first != request_)
        recent = *requests_.try_emplace(request_, requests_.size()).first;
      entry.request = recent.second;
    }
    if (entry.type == local_access) return is_site(values[2]);
    if (entry.type != thread) return true;
    threads_ += values[0] == threads_ ? 1 : 0;
    return values[0] >= 0 && values[0] < threads_;
  }

  std::string path_, problem_;
  const format::Events& events_;
  std::vector<std::uint8_t> buffer_;
  std::size_t next_ = 0, end_ = 0;
  std::uint64_t offset_ = 0;  // in the log, of `end_`
  std::uint64_t position_ = 0;
  std::int64_t tick_ = 0, request_ = 0, threads_ = 0;
  bool is_exhausted_ = false;
  std::array<std::pair<std::int64_t, std::size_t>, 16> recent_requests_{};
  std::unordered_map<std::int64_t, std::size_t> requests_{{0, 0}};
};

}  // namespace mpireq::load
