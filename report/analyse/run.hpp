// The merged model: all that the analyses read and the formats show.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/analyse/comparison.hpp"
#include "report/analyse/finding.hpp"
#include "report/analyse/hang/hang_analysis.hpp"
#include "report/analyse/profile.hpp"
#include "report/analyse/rank.hpp"
#include "report/analyse/ranks.hpp"
#include "report/analyse/slowness.hpp"

namespace mpireq::analyse {

// Requests of one site that were live on ranks that had not finalized. They are no fault.
struct Pending {
  MPIREQ_RECORD;
  SiteId site = 0;
  MPIREQ_FIELD(bool, active) = false;
  MPIREQ_FIELD(RankList, ranks);
  MPIREQ_FIELD(std::uint64_t, count) = 0;
  MPIREQ_FIELD(Arguments, arguments);
};

struct Advice {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, rule);
  std::optional<SiteId> site;
  MPIREQ_FIELD(RankList, ranks);
  MPIREQ_FIELD(std::uint64_t, time_ns) = 0;  // what is at stake, over all ranks
  MPIREQ_FIELD(std::string, message);
  MPIREQ_FIELD(std::string, hint);
};

struct Note {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, text);
  MPIREQ_FIELD(RankList, ranks);  // empty for the viewer's own
};

struct EventLog {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::uint64_t, events) = 0;  // calls
  MPIREQ_FIELD(std::uint64_t, bytes) = 0;
  // The shares of the ranks' time that the logs cover, and in which the order of events is known.
  MPIREQ_FIELD(double, coverage) = 0;
  MPIREQ_FIELD(double, order_coverage) = 0;
};

// One MPI_COMM_WORLD. Its totals are over the selected ranks.
struct Job : format::Totals {
  std::string id;
  std::int64_t size = 0;
  std::string folder;   // of its event logs
  bool ended = false;   // from outside, by a time limit or Ctrl-C
  int exit_status = 0;  // of the run's command, if this is its only job

  std::vector<Rank> ranks;  // all that could be read, selected or not, ascending
  RankList missing;         // the selected ones that could not
  std::vector<Site> sites;
  std::map<std::string, Figures> routines;

  std::vector<Finding> findings;  // once analysed: errors first, then the largest counts
  std::vector<Pending> pending;
  HangAnalysis hang;
  std::optional<EventLog> event_log;
  Slowness slowness;
  std::vector<Advice> advice;
  std::vector<Note> notes;

  const Rank* find_rank(std::int64_t number) const;
  const Site& site_of(const Rank& rank, format::Index index) const {
    return sites[rank.sites[index]];
  }
  SiteId id_of(const Site* site) const { return static_cast<SiteId>(site - sites.data()); }
  std::vector<const Rank*> selected_ranks() const;
  std::vector<const Site*> sites_by_time() const;  // those of the selected ranks, the most first
  bool running() const;                            // any of its ranks
  std::size_t count_findings(format::Severity severity) const;
  bool has_finding(format::Check check, format::Severity least = format::Severity::warning) const;

  // Merges it into one with the same check and stack. Drops it if it is on no selected rank.
  void add_finding(Finding finding);
  void remove_finding(std::size_t index);
  std::map<std::pair<std::string, symbolize::Stack>, std::size_t> finding_index;  // add_finding's
};

struct Unreadable {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, path);
  MPIREQ_FIELD(std::string, cause);
  bool is_older = false;  // than the run, and so none of its files
};

struct Suppression {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::string, check);  // or "*"
  MPIREQ_FIELD(std::string, pattern);
  MPIREQ_FIELD(std::uint64_t, findings) = 0;  // that it hid
  MPIREQ_FIELD(std::uint64_t, count) = 0;     // the sum of their counts
  MPIREQ_FIELD(std::string, scope);           // "top", "fingerprint", or empty for any frame
  MPIREQ_FIELD(bool, matched) = false;        // a finding, which an earlier line may have hidden
};

struct BaselineUse {
  MPIREQ_RECORD;
  MPIREQ_FIELD(std::uint64_t, known) = 0;   // findings that it hid
  MPIREQ_FIELD(std::uint64_t, absent) = 0;  // of its own, which the run does not have
};

// Its stacks point into the Symbolizer that it was merged with, which must outlive it.
struct Run {
  std::string id;
  std::string folder;
  std::uint64_t start_unix_ns = 0;
  int exit_status = 0;    // of its command, if the viewer was told
  std::vector<Job> jobs;  // in the order in which they started

  std::vector<Suppression> suppressions;
  std::vector<Unreadable> unreadable;
  std::optional<Comparison> comparison;
  std::vector<std::string> other_runs;  // in the same folder, the newest first
  std::optional<BaselineUse> baseline;
  bool is_suite = false;                // --all-runs: it has the jobs of many runs, and no id
  std::vector<std::string> empty_runs;  // of a suite: those in which no rank reported

  std::uint64_t count_findings(format::Severity severity) const;
};

}  // namespace mpireq::analyse
