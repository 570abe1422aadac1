// The requests that are still live.
#include <mpireq/kinds.h>

#include "report/format/state_reader.hpp"

namespace mpireq::format {
namespace {

// Of each of two sorts: those that a thread is waiting for, and the rest.
constexpr std::size_t most_listed = 5'000;

}  // namespace

LiveRequest StateReader::describe(const KnownSite& site, const state::Request& record) const {
  state::Envelope second{.communicator = record.envelope.communicator};
  if ((record.flags & state::flag::lacks_extra) == 0) {
    second.peer = record.extra[0];
    second.tag = record.extra[1];
  }
  LiveRequest request{
      .site = site.index,
      .active = record.status == state::Status::active,
      .cancelled = (record.flags & state::flag::cancelled) != 0,
      .complete = (record.flags & state::flag::complete) != 0,
      .envelopes = envelopes(site.record, record.envelope, second),
  };
  if (site.record.kind == MPIREQ_KIND_PARTITIONED) {
    request.partitions = static_cast<std::uint32_t>(record.extra[0]);
    request.partitions_ready = static_cast<std::uint32_t>(record.extra[1]);
  }
  return request;
}

void StateReader::list(const state::Request* address, LiveRequest request) {
  const auto awaited = awaited_.find(address);
  const bool is_awaited = awaited != awaited_.end();
  std::pair key(is_awaited, std::move(request));
  auto known = listed_.find(key);
  if (known != listed_.end()) {
    ++report_.live[known->second].count;
  } else if (report_.live.size() < (is_awaited ? 2 * most_listed : most_listed)) {
    report_.live.push_back(key.second);
    known = listed_.emplace(std::move(key), report_.live.size() - 1).first;
  } else {
    ++report_.live_omitted;
    return;
  }
  if (is_awaited) awaited->second = known->second;
}

void StateReader::read_requests() {
  std::map<std::uint64_t, std::uint64_t> deferred_completions;  // by shared handle value
  view_.each<state::SharedHandleList>([&](const auto*, const state::SharedHandleList& list) {
    deferred_completions[list.handle] += list.deferred - list.applied;
  });
  if (header_.end != state::End::finalized) {
    view_.each<state::Call>([&](const auto*, const state::Call& call) {
      for (std::size_t index = 0; index < call.awaited_count; ++index) {
        const auto entry = view_.at(call.awaited.get(), index);
        if (!entry) break;
        awaited_.try_emplace(entry->request);
      }
    });
  }

  view_.each<state::Request>([&](const state::Request* address, const state::Request& record) {
    if (record.status == state::Status::vacant) return;
    const KnownSite* creator = site(record.stats);
    if (!creator) return;
    auto& of_site = report_.sites[creator->index].requests;
    if (!of_site) return;
    const bool shared = record.flags & state::flag::shared;
    if (shared && static_cast<std::int64_t>(deferred_completions[record.handle]) > 0) {
      --deferred_completions[record.handle];
      ++of_site->completed;
      ++report_.requests.completed;
      return;
    }
    ++of_site->live;
    ++report_.requests.live;

    LiveRequest request = describe(*creator, record);
    checks_.add_request(record, request);
    list(address, std::move(request));
  });
  report_.requests.peak_live = std::max<std::uint64_t>(header_.peak_live, report_.requests.live);
}

}  // namespace mpireq::format
