// The batches of messages, in a state from a release that had no event log.
#include <fmt/format.h>

#include "report/format/state_reader.hpp"

namespace mpireq::format {
namespace {

template <class Map>
std::optional<Index> index_in(const Map& map, typename Map::key_type key) {
  const auto found = map.find(key);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

// One message too few would pair all later ones wrongly, so it reads all of them or none. The copy
// of a running rank's state is not of one moment, nor is one that it made while other threads ran.
void StateReader::read_messages() {
  if (header_.incomplete != 0 || view_.damaged() || report_.end == "running") return;
  if (report_.from_copy || (view_.is_copy() && report_.threads.size() > 1)) return;
  std::optional<state::MessageLog> log;
  view_.each<state::MessageLog>([&](const auto*, const auto& record) { log = record; });
  std::vector<state::Batch> batches;
  view_.each<state::Batch>([&](const auto*, const auto& record) { batches.push_back(record); });
  if (!log || log->batches != batches.size()) return;
  std::ranges::sort(batches, {}, &state::Batch::position);

  auto messages = read<Messages>(*log);
  std::unordered_map<const state::Signature*, Index> signatures;
  view_.each<state::Signature>([&](const auto* address, const state::Signature& record) {
    if (record.count > most_stretches) return;
    Signature signature;
    for (std::size_t index = 0; index < record.count; ++index) {
      const auto stretch = view_.at(record.stretches, index);
      if (!stretch) return;
      signature.stretches.push_back(read<Stretch>(*stretch));
    }
    signatures[address] = messages.signatures.size();
    messages.signatures.push_back(std::move(signature));
  });

  std::unordered_map<const state::Channel*, Index> channels;
  for (const state::Batch& record : batches) {
    const auto [entry, is_new] = channels.try_emplace(record.channel, messages.channels.size());
    if (is_new) {
      const auto found = view_.at(record.channel);
      if (!found) return;
      Channel& channel = messages.channels.emplace_back(read<Channel>(*found));
      channel.communicator_id = fmt::format("{:016x}", found->communicator_id);
      channel.communicator = index_in(communicators_, found->communicator);
    }
    Batch& batch = messages.channels[entry->second].batches.emplace_back(read<Batch>(record));
    batch.signature = index_in(signatures, record.signature);
    if (!batch.bytes_vary) batch.most_bytes = 0;
  }
  report_.messages = std::move(messages);
}

}  // namespace mpireq::format
