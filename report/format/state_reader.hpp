// Turns the records of a state into a report. Its parts are in the state_reader_*.cpp files.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "report/format/rank_report.hpp"
#include "report/format/state_view.hpp"

namespace mpireq::format {

class StateReader {
 public:
  StateReader(const state::View& view, const state::Header& header, RankReport& report)
      : view_(view), header_(header), report_(report) {}

  // In this order: each uses the indexes that those before it made.
  void read_sites();
  void read_objects();
  void read_profile();
  void read_requests();
  void read_threads();
  void read_findings();
  void read_messages();

 private:
  struct KnownSite {
    Index index;
    state::Site record;
  };
  struct KnownStats {
    const KnownSite* site;
    std::uint64_t guessed_in;
  };
  // The requests of one site that are left in one way: active, or inactive.
  struct Leftover {
    std::uint64_t count = 0;
    std::uint64_t cancelled = 0;
    std::uint64_t overwritten = 0;
    std::optional<Envelope> envelope;
    std::set<std::uint64_t> shared_handles;
  };

  const KnownSite* site(const state::Site* address) const;  // null for MPI's own
  const KnownStats* stats(const state::SiteStats* address) const;
  Index module(const state::Module* address, const state::Module& record);
  Index frame(const state::Frame& record);
  std::vector<RankRun> group(const state::Group& record) const;
  Envelope envelope(const state::Envelope& record, std::uint16_t traits) const;
  std::vector<Envelope> envelopes(const state::Site& site, const state::Envelope& first,
                                  const state::Envelope& second) const;
  std::uint64_t nanoseconds(std::uint64_t ticks) const;

  LiveRequest describe(const KnownSite& site, const state::Request& record) const;
  void list(const state::Request* address, LiveRequest request);
  void add_leftover_findings(bool left_normally);
  using SitesByHandle = std::map<std::uint64_t, std::set<Index>>;
  SitesByHandle guessed_sites() const;
  static std::vector<Related> candidates(Index site, const Leftover& leftover,
                                         SitesByHandle& guessed);

  const state::View& view_;
  const state::Header& header_;
  RankReport& report_;

  std::unordered_map<const state::Site*, KnownSite> sites_;
  std::unordered_map<const state::SiteStats*, KnownStats> stats_by_site_;
  std::unordered_map<const state::Module*, Index> modules_;
  std::map<std::pair<const state::Module*, std::uint64_t>, Index> frames_;
  std::unordered_map<std::uint32_t, Index> communicators_;
  std::unordered_map<std::uint32_t, std::string> datatypes_;
  std::unordered_map<const state::Request*, std::optional<Index>> awaited_;
  std::unordered_map<std::string, Index> listed_;
  std::map<std::pair<Index, bool>, Leftover> leftovers_;
};

}  // namespace mpireq::format
