// The threads' figures, summed by site and by peer.
#include "report/format/state_reader.hpp"

namespace mpireq::format {

std::uint64_t StateReader::nanoseconds(std::uint64_t ticks) const {
  const double value = static_cast<double>(ticks) * header_.ns_per_tick;
  return value >= 0 && value < 1e19 ? static_cast<std::uint64_t>(value) : 0;
}

void StateReader::read_profile() {
  view_.each<state::SiteStats>(
      [&](const state::SiteStats* address, const state::SiteStats& record) {
        const KnownSite* known = site(record.site);
        if (!known) return;
        stats_by_site_.emplace(address, KnownStats{known, record.guessed_in});
        const state::Profile& profile = record.profile;
        Site& site = report_.sites[known->index];

        if (profile.timed_calls > 0) {
          const std::uint64_t least = nanoseconds(profile.min_ticks);
          site.min_ns = site.timed_calls == 0 ? least : std::min(site.min_ns, least);
          site.max_ns = std::max(site.max_ns, nanoseconds(profile.max_ticks));
        }
        const std::uint64_t time = nanoseconds(profile.ticks);
        site.time_ns += time;
        if (known->record.nested == 0) {
          report_.mpi_ns += time;
          if (known->record.traits & state::trait::completes) report_.wait_ns += time;
        }
        site.calls += profile.calls;
        site.timed_calls += profile.timed_calls;
        site.empty_polls += profile.empty_polls;
        site.repeats += profile.repeats;
        site.bytes += profile.bytes;
        for (std::size_t width = 0; width < profile.sizes.size(); ++width) {
          if (profile.sizes[width] == 0) continue;
          site.sizes[std::to_string((std::uint64_t{1} << width) / 2)] += profile.sizes[width];
        }
        if (record.last[0].communicator != 0 || record.last[0].datatype != 0) {
          site.last = envelope(record.last[0], known->record.traits);
        }

        if (!site.requests) return;
        SiteRequests& requests = *site.requests;
        requests.created += record.created;
        requests.started += record.started;
        requests.completed += record.completed;
        requests.freed += record.freed;
        requests.peak_live += record.peak_live;
        requests.wait_ns += nanoseconds(profile.wait_ticks);
        requests.polls += profile.polls;
        requests.samples += profile.samples;
        requests.lifetime_ns += nanoseconds(profile.lifetime_ticks);
        requests.overlap_ns += nanoseconds(profile.overlap_ticks);
        requests.waited_at_once += profile.waited_at_once;

        RequestTotals& totals = report_.requests;
        totals.created += record.created;
        totals.started += record.started;
        totals.completed += record.completed;
        totals.freed += record.freed;
        if (record.created > 0) totals.by_kind[site.kind] += record.created;
      });

  std::map<std::int64_t, Peer> peers;
  view_.each<state::Peer>([&](const auto*, const state::Peer& record) {
    if (record.rank == proc_null) return;
    Peer& peer = peers[record.rank];
    peer.rank = record.rank;
    peer.messages += record.messages;
    peer.bytes += record.bytes;
    peer.sends += record.sends;
    peer.receives += record.receives;
    peer.inexact |= record.inexact != 0;
  });
  for (const auto& [rank, peer] : peers) {
    if (peer.sends + peer.receives > 0 || peer.inexact) report_.peers.push_back(peer);
  }
}

}  // namespace mpireq::format
