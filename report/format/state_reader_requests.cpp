// The requests that are still live.
#include <fmt/format.h>
#include <mpireq/kinds.h>

#include "report/format/state_reader.hpp"

namespace mpireq::format {
namespace {

// Of each of two sorts: those that a thread is waiting for, and the rest.
constexpr std::size_t most_listed = 5'000;

template <class T>
void keep_if_equal(T& common, const T& other) {
  if (common != other) common = {};
}

void keep_common(Envelope& common, const Envelope& other) {
  keep_if_equal(common.communicator, other.communicator);
  keep_if_equal(common.peer, other.peer);
  keep_if_equal(common.world_peer, other.world_peer);
  keep_if_equal(common.tag, other.tag);
  keep_if_equal(common.bytes, other.bytes);
  keep_if_equal(common.datatype, other.datatype);
  keep_if_equal(common.sequence, other.sequence);
}

std::string likeness(const LiveRequest& request, bool awaited) {
  auto key =
      fmt::format("{} {} {} {} {} {} {}", awaited, request.site, request.active, request.cancelled,
                  request.complete, request.partitions, request.partitions_ready);
  for (const Envelope& part : request.envelopes) {
    key += fmt::format(" {} {} {} {} {} {}", part.communicator.value_or(-1),
                       part.peer.value_or(state::absent), part.tag.value_or(state::absent),
                       part.bytes.value_or(0), part.sequence.value_or(0), part.datatype);
  }
  return key;
}

}  // namespace

LiveRequest StateReader::describe(const KnownSite& site, const state::Request& record) const {
  const state::Envelope second{.communicator = record.envelope.communicator,
                               .peer = record.extra[0],
                               .tag = record.extra[1]};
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
  const std::string key = likeness(request, is_awaited);
  auto known = listed_.find(key);
  if (known != listed_.end()) {
    ++report_.live[known->second].count;
  } else if (report_.live.size() < (is_awaited ? 2 * most_listed : most_listed)) {
    known = listed_.emplace(key, report_.live.size()).first;
    report_.live.push_back(std::move(request));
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
    const KnownStats* creator = stats(record.stats);
    if (!creator) return;
    auto& of_site = report_.sites[creator->site->index].requests;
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

    LiveRequest request = describe(*creator->site, record);
    if (!(record.flags & state::flag::doubtful)) {
      Leftover& leftover = leftovers_[{request.site, request.active}];
      if (!request.envelopes.empty()) {
        if (!leftover.envelope) leftover.envelope = request.envelopes[0];
        keep_common(*leftover.envelope, request.envelopes[0]);
      }
      ++leftover.count;
      leftover.cancelled += request.cancelled;
      leftover.overwritten += (record.flags & state::flag::overwritten) != 0;
      if (shared) leftover.shared_handles.insert(record.handle);
    }
    list(address, std::move(request));
  });
  report_.requests.peak_live = std::max<std::uint64_t>(header_.peak_live, report_.requests.live);
}

}  // namespace mpireq::format
