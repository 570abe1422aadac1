// Communicators and datatypes, and the envelopes that name them.
#include <fmt/format.h>

#include "report/format/state_reader.hpp"

namespace mpireq::format {
namespace {

const char* object_name(state::Object object) {
  if (object == state::Object::window) return "window";
  return object == state::Object::file ? "file" : "communicator";
}

std::int64_t world_rank(const Communicator& communicator, std::int64_t peer) {
  if (peer < 0) return peer == any || peer == proc_null ? peer : outside;
  for (const auto& run : communicator.remote.empty() ? communicator.ranks : communicator.remote) {
    if (peer < run.count) return run.first < 0 ? outside : run.first + peer * run.stride;
    peer -= run.count;
  }
  return outside;
}

}  // namespace

void StateReader::read_objects() {
  view_.each<state::Datatype>([&](const auto*, const state::Datatype& record) {
    datatypes_[record.serial] = state::text(record.name);
  });
  view_.each<state::Communicator>([&](const auto*, const state::Communicator& record) {
    if (record.serial == 0) return;
    communicators_[record.serial] = report_.communicators.size();
    Communicator& communicator = report_.communicators.emplace_back(read<Communicator>(record));
    if (record.id != 0) communicator.id = fmt::format("{:016x}", record.id);
    communicator.type = object_name(record.object);
  });
}

void StateReader::convert(const state::Group& from, std::vector<RankRun>& to) const {
  for (std::size_t index = 0; index < from.run_count; ++index) {
    const auto run = view_.at(from.runs, index);
    if (!run || run->count <= 0) return to.clear();
    to.push_back(read<RankRun>(*run));
  }
}

Envelope StateReader::envelope(const state::Envelope& record, std::uint16_t traits) const {
  namespace trait = state::trait;
  Envelope result;
  if (traits & trait::collective) {
    result.direction = "collective";
    if (record.tag != state::absent) result.sequence = static_cast<std::uint32_t>(record.tag);
  } else {
    if (traits & trait::receives) result.direction = "receive";
    if (traits & trait::sends) result.direction = "send";
    if (record.tag != state::absent) result.tag = record.tag;
  }
  if (record.peer != state::absent) result.peer = record.peer;
  if (const auto known = communicators_.find(record.communicator); known != communicators_.end()) {
    result.communicator = known->second;
    if (result.peer) {
      result.world_peer = world_rank(report_.communicators[known->second], *result.peer);
    }
  }
  if (const auto known = datatypes_.find(record.datatype); known != datatypes_.end()) {
    result.datatype = known->second;
  }
  if (record.datatype != 0 || record.bytes != 0) result.bytes = record.bytes;
  return result;
}

std::vector<Envelope> StateReader::envelopes(const state::Site& site, const state::Envelope& first,
                                             const state::Envelope& second) const {
  namespace trait = state::trait;
  constexpr auto send_receive = trait::sends | trait::receives | trait::tagged;
  std::vector<Envelope> result{envelope(first, site.traits)};
  if ((site.traits & send_receive) == send_receive) {
    result.push_back(envelope(second, trait::receives));
  }
  std::erase(result, Envelope{});
  return result;
}

}  // namespace mpireq::format
