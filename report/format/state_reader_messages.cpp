// The messages that a rank recorded under --check.
#include <fmt/format.h>

#include "report/format/state_messages.hpp"
#include "report/format/state_reader.hpp"

namespace mpireq::format {
namespace {

std::unordered_map<const state::Signature*, Index> read_signatures(const state::View& view,
                                                                   Messages& messages) {
  std::unordered_map<const state::Signature*, Index> indexes;
  view.each<state::Signature>([&](const state::Signature* address, const state::Signature& record) {
    if (record.count > most_stretches) return;
    Signature signature;
    for (std::size_t index = 0; index < record.count; ++index) {
      const auto stretch = view.at(record.stretches, index);
      if (!stretch) return;
      signature.stretches.push_back({state::text(stretch->name), stretch->bytes});
    }
    indexes[address] = messages.signatures.size();
    messages.signatures.push_back(std::move(signature));
  });
  return indexes;
}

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
  std::vector<state::SizedBatch> batches;
  view_.each<state::Batch>([&](const state::Batch* address, const state::Batch& record) {
    batches.push_back(view_.extended<state::SizedBatch>(address, record));
  });
  if (!log || log->batches != batches.size()) return;
  std::sort(batches.begin(), batches.end(),
            [](const auto& left, const auto& right) { return left.position < right.position; });

  Messages messages{.cut_short = log->cut_short != 0};
  const auto signatures = read_signatures(view_, messages);
  std::unordered_map<const state::Channel*, Index> channels;
  for (const state::SizedBatch& batch : batches) {
    const auto [entry, is_new] = channels.try_emplace(batch.channel, messages.channels.size());
    if (is_new) {
      const auto channel = view_.at(batch.channel);
      if (!channel) return;
      messages.channels.push_back({
          .receives = channel->receives != 0,
          .partitioned = channel->partitioned != 0,
          .communicator_id = fmt::format("{:016x}", channel->communicator_id),
          .communicator = index_in(communicators_, channel->communicator),
          .peer = channel->peer,
          .tag = channel->tag,
          .ordered = channel->ordered,
      });
    }
    const KnownSite* known = site(batch.site);
    messages.channels[entry->second].batches.push_back({
        .site = known ? std::optional(known->index) : std::nullopt,
        .signature = index_in(signatures, batch.signature),
        .count = batch.count,
        .doubtful = batch.doubtful,
        .bytes = batch.bytes,
        .bytes_vary = batch.bytes_vary != 0,
        .most_bytes = batch.bytes_vary != 0 ? batch.most_bytes.get() : 0,
    });
  }
  report_.messages = std::move(messages);
}

}  // namespace mpireq::format
