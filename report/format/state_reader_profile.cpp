// The threads' figures, summed by site and by peer.
#include "report/format/state_reader.hpp"

namespace mpireq::format {

std::uint64_t StateReader::nanoseconds(std::uint64_t ticks) const {
  const double value = static_cast<double>(ticks) * header_.ns_per_tick;
  return value >= 0 && value < 1e19 ? static_cast<std::uint64_t>(value) : 0;
}

void StateReader::read_profile() {
  std::map<std::uint64_t, std::uint64_t> handles;  // shared values, by their lists' epochs
  view_.each<state::SharedHandleList>(
      [&](const auto*, const state::SharedHandleList& list) { handles[list.epoch] = list.handle; });

  view_.each<state::SiteStats>([&](const auto* address, const state::SiteStats& record) {
    const KnownSite* known = site(record.site);
    if (!known) return;
    sites_by_stats_.emplace(address, known);
    if (handles.contains(record.guessed_in)) {
      checks_.add_guess(handles[record.guessed_in], known->index);
    }

    auto figures = read<CallFigures>(record);
    if (figures.timed_calls == 0) figures.max_ns = 0;  // The first is being recorded.
    for (std::size_t width = 0; width < record.profile.sizes.size(); ++width) {
      const std::uint64_t count = record.profile.sizes[width];
      if (count != 0) figures.sizes[std::to_string((std::uint64_t{1} << width) / 2)] = count;
    }
    Site& site = report_.sites[known->index];
    if (figures.work_ns > site.work_ns) convert(record.profile.follows, site.follows);
    site.add(figures);
    if (known->record.nested == 0) {
      report_.mpi_ns += figures.time_ns;
      if (known->record.traits & state::trait::completes) report_.wait_ns += figures.time_ns;
    }
    if (record.last[0].communicator != 0 || record.last[0].datatype != 0) {
      site.last = envelope(record.last[0], known->record.traits);
    }

    if (!site.requests) return;
    add_up(*site.requests, read<SiteRequests>(record));
    site.requests->peak_live += record.peak_live;
    add_up(report_.requests, read<RequestTotals>(record));
    if (record.created > 0) report_.requests.by_kind[site.kind] += record.created;
  });

  view_.each<state::Region>([&](const auto*, const state::Region& record) {
    if (record.calls > 0) report_.regions.push_back(read<Region>(record));
  });

  std::map<std::int64_t, Peer> peers;
  view_.each<state::Peer>([&](const auto*, const state::Peer& record) {
    if (record.rank == proc_null) return;
    add_up(peers.try_emplace(record.rank, Peer{record.rank}).first->second, read<Peer>(record));
  });
  for (const auto& [rank, peer] : peers) {
    if (peer.sends + peer.receives > 0 || peer.inexact) report_.peers.push_back(peer);
  }
}

}  // namespace mpireq::format
