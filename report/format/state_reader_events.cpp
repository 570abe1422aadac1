// Where the event log is, and the part of it that only the state has.
#include <fmt/format.h>

#include <map>

#include "report/format/event_log.hpp"
#include "report/format/state_reader.hpp"

namespace mpireq::format {

void StateReader::read_events() {
  std::optional<state::EventLog> log;
  view_.each<state::EventLog>([&](const auto*, const auto& record) { log = record; });
  if (!log) return;
  Events& events = report_.events.emplace(read<Events>(*log));
  events.layout = event_log_layout;
  constexpr std::uint64_t many_ticks = 1'000'000'000'000;
  events.ticks_per_second = static_cast<std::uint64_t>(
      1e21L / std::max<std::uint64_t>(nanoseconds(many_ticks), 1'000'000));
  // A rank that runs changes its buffer, and so may any thread while the state is being copied.
  const bool is_running = report_.end == "running";
  events.lacks_end =
      is_running || report_.from_copy || (view_.is_copy() && report_.threads.size() > 1);

  std::map<std::uint32_t, Index> numbered;
  for (const auto& [address, site] : sites_) numbered[site.record.log_number] = site.index;
  for (std::uint32_t number = 1; numbered.contains(number); ++number) {
    events.sites.push_back(numbered[number]);
  }

  view_.each<state::Sample>([&](const auto*, const state::Sample& record) {
    if (site(record.site)) events.samples.push_back(read<Sample>(record));
  });

  if (is_running || view_.is_copy()) return;
  std::string tail;
  for (std::uint64_t index = 0, left = log->end - log->written; left > 0; ++index) {
    const auto record = view_.at(log->buffer, index);
    if (!record) return;
    const auto bytes = std::span(record->bytes).first(std::min(left, record->bytes.size()));
    tail += fmt::format("{:02x}", fmt::join(bytes, ""));
    left -= bytes.size();
  }
  events.tail = std::move(tail);
}

}  // namespace mpireq::format
