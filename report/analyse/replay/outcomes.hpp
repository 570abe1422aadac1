// Reads ahead in a rank's log, to tell what became of an operation when it is posted.
#pragma once

#include <deque>
#include <vector>

#include "report/load/log_reader.hpp"

namespace mpireq::analyse::replay {

struct Outcome {
  enum class Kind : std::uint8_t {
    plain,
    has_status,
    cancelled,
    failed,   // in a wait or a test: a receive has taken its message all the same
    unknown,  // it may have been refused or cancelled
  };
  Kind kind = Kind::plain;
  bool status_ignored = false;
  std::int32_t source = 0, tag = 0;
};

class Outcomes {
 public:
  Outcomes(load::LogReader reader, bool is_whole)
      : reader_(std::move(reader)), is_whole_(is_whole) {}

  // `position` is that of the call's `enter`, or of a `start`. No later question may have a lower
  // one.
  Outcome of(std::uint64_t position);

 private:
  struct Open {
    std::uint64_t position = 0;  // 0 for none
    bool is_cancelled = false;
  };

  bool read_one();
  void close(Open& open, Outcome outcome);
  void end_request(const load::LogEntry& entry);

  load::LogReader reader_;
  bool is_whole_;
  bool is_at_end_ = false;
  std::size_t thread_ = 0;
  std::uint64_t entered_ = 0;                // the position of the latest call
  std::vector<std::vector<Open>> calls_{1};  // of each thread, the innermost last
  std::vector<Open> requests_;

  struct Posted {
    std::uint64_t position;
    bool is_open = true;
    Outcome outcome;
  };
  Posted* find(std::uint64_t position);
  void open(Open& open, std::uint64_t position);

  std::deque<Posted> posted_;  // from the last that was asked about, less some that were plain
  std::size_t posted_to_keep_ = 1024;
};

}  // namespace mpireq::analyse::replay
