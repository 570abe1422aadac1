#include "report/analyse/replay/survey.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace mpireq::analyse::replay {
namespace {

using format::Entry;

constexpr std::size_t most_windows = 4096;
constexpr std::uint64_t most_entries = 500'000'000;  // so that no count of a vector clock overflows

void read_log(const Job& job, Survey& found) {
  const format::RankReport& report = found.rank->report;
  const bool threads_may_race = report.thread_level == "multiple";
  load::LogReader reader = reader_of(job, *found.rank);
  std::int64_t thread = 0;
  std::pair<std::int64_t, std::uint64_t> defined;  // the latest communicator's number and id
  for (load::LogEntry entry; reader.position() < most_entries && reader.next(entry);) {
    switch (entry.type) {
      case Entry::thread:
        thread = entry[0];
        found.threads = std::max(found.threads, thread + 1);
        break;
      case Entry::enter:
        found.last_tick = entry[1];
        ++found.calls;
        break;
      case Entry::receive:
        found.has_any_source |= entry[1] == format::any;
        [[fallthrough]];
      case Entry::send:
        if (threads_may_race) found.users.add(entry, thread);
        break;
      case Entry::refused:
      case Entry::cancel:
      case Entry::lost:
        found.has_withdrawals = true;
        break;
      case Entry::communicator:
        defined = {entry[0], entry[1]};
        break;
      case Entry::window:
        found.has_windows = true;
        if (entry[0] == defined.first && found.units.size() < most_windows) {
          found.units[defined.second] = entry[1];
        }
        break;
      case Entry::remote_access:
        found.has_remote_accesses = true;
        break;
      default:
        break;
    }
  }
  found.entries = reader.position();
  found.is_whole =
      reader.has_read_all() && !report.events->lacks_end && report.events->stopped_ns == 0;
  found.problem = reader.problem();
  if (found.problem.empty() && !reader.has_read_all() && !report.events->lacks_end) {
    found.problem = "it is cut short or damaged";
  }
}

}  // namespace

std::size_t ChannelUsers::place(const load::LogEntry& operation, bool whole_mailbox) const {
  std::uint64_t key =
      static_cast<std::uint64_t>(operation[0]) * 2 + (operation.type == Entry::send);
  for (const std::size_t index : {1, 2}) {
    key = (key + (whole_mailbox ? -7 : operation[index])) * 0x9e37'79b9'7f4a'7c15;
  }
  return (key >> 40) % users_.size();
}

void ChannelUsers::add(const load::LogEntry& operation, std::int64_t thread) {
  users_.resize(2048);
  for (const bool whole_mailbox : {false, true}) {
    Users& users = users_[place(operation, whole_mailbox)];
    const bool is_alone = users.thread == nobody || users.thread == thread;
    users.thread = is_alone ? static_cast<std::int32_t>(thread) : several;
    users.has_wildcard |= operation[1] == format::any || operation[2] == format::any;
  }
}

bool ChannelUsers::is_shared(const load::LogEntry& operation) const {
  if (users_.empty()) return false;
  const Users& mailbox = users_[place(operation, true)];
  return users_[place(operation, false)].thread == several ||
         (mailbox.thread == several && mailbox.has_wildcard);
}

load::LogReader reader_of(const Job& job, const Rank& rank) {
  constexpr std::size_t for_all_ranks = 32 << 20;
  return {job.folder, *rank.report.events,
          std::clamp<std::size_t>(for_all_ranks / job.ranks.size(), 4096, 65'536)};
}

std::vector<Survey> survey(const Job& job) {
  std::vector<const format::Routine*> routines;
  for (const Site& site : job.sites) routines.push_back(&format::routine_named(site.routine));
  std::uint64_t first_start = UINT64_MAX;
  for (const Rank& rank : job.ranks) {
    if (rank.report.events) first_start = std::min(first_start, rank.report.events->start_unix_ns);
  }
  std::vector<Survey> surveys(job.size);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < job.ranks.size(); index = next++) {
      const Rank& rank = job.ranks[index];
      if (!rank.report.events || rank.report.incomplete || rank.running()) continue;
      Survey& found = surveys[rank.number()];
      found.rank = &rank;
      found.start_ns = static_cast<double>(rank.report.events->start_unix_ns - first_start);
      found.ns_per_tick = 1e9 / static_cast<double>(rank.report.events->ticks_per_second);
      found.correct(rank.clock_correction);
      for (const format::Index site : rank.report.events->sites) {
        found.sites.push_back({rank.sites[site], routines[rank.sites[site]]});
      }
      read_log(job, found);
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 <
         std::min<std::size_t>({std::thread::hardware_concurrency(), 8, job.ranks.size()})) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& helper : helpers) helper.get();
  return surveys;
}

}  // namespace mpireq::analyse::replay
