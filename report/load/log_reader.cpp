#include "report/load/log_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "report/format/descriptor.hpp"

namespace mpireq::load {

LogReader::LogReader(const std::string& folder, const format::Events& events,
                     std::size_t buffer_bytes)
    : path_(folder + '/' + events.file),
      events_(events),
      buffer_(std::min<std::uint64_t>(buffer_bytes, events.bytes) + 2 * format::longest_entry) {
  is_exhausted_ = events.layout != format::event_log_layout;
  if (is_exhausted_) problem_ = fmt::format("it has layout {}: upgrade mpireq", events.layout);
}

std::size_t LogReader::read(std::uint8_t* into, std::size_t size) try {
  const std::uint64_t tail_start = events_.bytes - events_.tail.size() / 2;
  if (offset_ >= tail_start) {
    size = std::min<std::uint64_t>(size, events_.bytes - offset_);
    const char* digits = &events_.tail[2 * (offset_ - tail_start)];
    for (std::size_t index = 0; index < size; ++index, digits += 2) {
      if (std::from_chars(digits, digits + 2, into[index], 16).ptr != digits + 2) return index;
    }
    return size;
  }
  const format::Descriptor file(path_, O_RDONLY | O_NONBLOCK);
  const ssize_t got =
      pread(file.number(), into, std::min<std::uint64_t>(size, tail_start - offset_),
            static_cast<off_t>(offset_));
  if (got < 0) throw std::system_error(errno, std::generic_category());
  return got;
} catch (const std::system_error& error) {
  problem_ = error.code().message();
  return 0;
}

// The buffer has room for one more entry past its bytes, so that decoding needs no bounds.
bool LogReader::refill() {
  if (is_exhausted_) return next_ < end_;
  std::copy(buffer_.data() + next_, buffer_.data() + end_, buffer_.data());
  end_ -= std::exchange(next_, 0);
  while (end_ < format::longest_entry && !is_exhausted_) {
    const std::size_t got = read(&buffer_[end_], buffer_.size() - format::longest_entry - end_);
    is_exhausted_ = got == 0;
    end_ += got;
    offset_ += got;
  }
  return end_ > 0;
}

}  // namespace mpireq::load
