// Where a rank's event log is, and how far it goes. format/event_log.hpp has its entries.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "report/format/schema/sites.hpp"

namespace mpireq::state {

struct EventBytes {
  static constexpr Type type = Type::event_bytes;
  std::array<std::uint8_t, 4096> bytes;
};

// The log's bytes up to `written` are in the file, and those from there to `end` in the buffer.
struct EventLog {
  static constexpr Type type = Type::event_log;
  static constexpr std::size_t buffer_records = 16;
  Text<128> file;
  const EventBytes* buffer;
  Count written, end;
  Count stopped_ns;             // 0 while it goes on
  std::uint64_t start_unix_ns;  // of its tick 0
  std::uint64_t is_timed;
  Count sample_ns;  // the processor time that one sample stands for
};

struct Sample {
  static constexpr Type type = Type::sample;
  const Site* site;  // null while the record is not in use
  std::uint64_t tick;
  std::int64_t thread;
};

}  // namespace mpireq::state

namespace mpireq::format {

// Where a thread was running, outside MPI.
struct Sample {
  MPIREQ_RECORD;
  MPIREQ_RECORDED(std::optional<Index>, site, site, in_sites);
  MPIREQ_RECORDED(std::uint64_t, tick, tick) = 0;
  MPIREQ_RECORDED(std::int64_t, thread, thread) = 0;
};

struct Events {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::int64_t, layout, required) = 0;
  MPIREQ_RECORDED(std::string, file, file, required);  // beside the report
  MPIREQ_RECORDED(std::uint64_t, bytes, end, required) = 0;
  MPIREQ_FIELD(std::string, tail);  // the last of those bytes, which the file may lack, in hex
  MPIREQ_RECORDED(std::uint64_t, stopped_ns, stopped_ns) = 0;
  MPIREQ_RECORDED(bool, timed, is_timed) = false;  // each call, under --trace
  MPIREQ_FIELD(bool, lacks_end) = false;           // the rank may have gone on unseen
  MPIREQ_RECORDED(std::uint64_t, start_unix_ns, start_unix_ns, required) = 0;
  MPIREQ_FIELD(std::uint64_t, ticks_per_second, required) = 0;
  MPIREQ_FIELD(std::vector<Index>, sites, in_sites);  // by their numbers in the log
  MPIREQ_FIELD(std::vector<Sample>, samples);
  MPIREQ_RECORDED(std::uint64_t, sample_ns, sample_ns) = 0;
};

}  // namespace mpireq::format
