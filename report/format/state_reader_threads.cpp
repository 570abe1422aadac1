// Where each thread stood.
#include "report/format/state_reader.hpp"

namespace mpireq::format {
namespace {

constexpr std::uint64_t sign_of_life_ns = 100'000'000;

// Else a job that hung would seem to have spent no time in MPI.
void count_call_under_way(const state::Site& record, std::uint64_t time_ns, Site& site,
                          RankReport& report) {
  if (time_ns == 0 || site.calls == 0) return;
  if (site.timed_calls++ == 0) site.min_ns = time_ns;
  site.max_ns = std::max(site.max_ns, time_ns);
  site.time_ns += time_ns;
  report.mpi_ns += time_ns;
  if (record.traits & state::trait::completes) report.wait_ns += time_ns;
}

}  // namespace

void StateReader::read_threads() {
  if (header_.end == state::End::finalized) return;
  view_.each<state::Thread>([&](const auto*, const state::Thread& record) {
    if (record.id == 0) return;
    Thread& thread = report_.threads.emplace_back(read<Thread>(record));

    // The innermost of the program's own calls that is under way, or else the last to return.
    auto call = view_.at(record.outermost);
    auto inner = call;
    for (int depth = 0; inner && depth < 64; ++depth) {
      if (inner->under_way() && site(inner->stats)) call = inner;
      inner = view_.at(inner->inner.get());
    }
    const KnownSite* known = call ? site(call->stats) : nullptr;
    const auto arguments = call ? view_.at(call->stats.get()) : std::nullopt;
    if (!call || !known || !arguments) return;
    const state::Site& site = known->record;
    thread.site = known->index;

    const bool polls = site.traits & state::trait::polls;
    if (polls && record.polling_ns > 0 && record.progress == record.seen_progress) {
      thread.state = "polling";
      thread.idle_ns = record.polling_ns;
    } else if (call->under_way()) {
      thread.state = "in_call";
      thread.idle_ns = record.calls == record.seen_calls ? record.in_call_ns.get() : 0;
      count_call_under_way(site, std::min(thread.idle_ns, report_.profiled_ns),
                           report_.sites[*thread.site], report_);
    } else {
      return;
    }
    thread.any_of = site.traits & state::trait::any_of;
    thread.envelopes = envelopes(site, arguments->last[0], arguments->last[1]);

    std::set<Index> awaited;
    for (std::size_t index = 0; index < call->awaited_count; ++index) {
      const auto entry = view_.at(call->awaited.get(), index);
      if (!entry) break;
      const auto listed = awaited_.find(entry->request);
      if (listed != awaited_.end() && listed->second) awaited.insert(*listed->second);
    }
    thread.awaited.assign(awaited.begin(), awaited.end());
  });
  // Calls are counted as they return, but the rank's time only at each sign of life.
  if (report_.threads.size() == 1 && report_.mpi_ns > report_.profiled_ns) {
    const std::uint64_t since = std::min(report_.mpi_ns - report_.profiled_ns, sign_of_life_ns);
    report_.profiled_ns += since;
    report_.elapsed_ns += since;
  }
}

}  // namespace mpireq::format
