// What one reading of a rank's log shows, before it is replayed.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/analyse/run.hpp"
#include "report/format/routines.hpp"
#include "report/load/log_reader.hpp"

namespace mpireq::analyse::replay {

// Which threads use each channel. Channels that collide here can only look more shared than they
// are.
class ChannelUsers {
 public:
  void add(const load::LogEntry& operation, std::int64_t thread);
  // Whether threads may have posted to its channel in another order than the log's.
  bool is_shared(const load::LogEntry& operation) const;

 private:
  std::size_t place(const load::LogEntry& operation, bool whole_mailbox) const;

  static constexpr std::int32_t nobody = -1, several = -2;
  struct Users {
    std::int32_t thread = nobody;
    bool has_wildcard = false;
  };
  std::vector<Users> users_;
};

struct LoggedSite {
  SiteId id;
  const format::Routine* routine;
};

struct Survey {
  const Rank* rank = nullptr;     // null if it has no log that can be replayed
  std::vector<LoggedSite> sites;  // by their numbers in the log
  std::string problem;            // with the file
  std::uint64_t entries = 0, calls = 0;
  std::int64_t last_tick = 0;
  double start_ns = 0, ns_per_tick = 0;  // for the job's common time
  std::int64_t threads = 0;
  bool is_whole = false;         // up to the rank's end
  bool has_withdrawals = false;  // a cancel or a failure
  bool has_any_source = false;
  bool has_windows = false, has_remote_accesses = false;
  ChannelUsers users;                                     // under MPI_THREAD_MULTIPLE
  std::unordered_map<std::uint64_t, std::int64_t> units;  // of its first windows, by id

  double time_of(double tick) const { return start_ns + ns_per_tick * tick; }
  double end_ns() const { return time_of(static_cast<double>(last_tick)); }
  void correct(ClockCorrection by) {
    start_ns += by.at(start_ns);
    ns_per_tick *= 1 + by.slope;
  }
};

// By world rank.
std::vector<Survey> survey(const Job& job);

load::LogReader reader_of(const Job& job, const Rank& rank);

}  // namespace mpireq::analyse::replay
