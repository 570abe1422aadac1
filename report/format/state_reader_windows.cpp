// Windows, and how far the rank's calls reached into them.
#include <fmt/format.h>

#include <set>
#include <tuple>

#include "report/format/state_reader.hpp"

namespace mpireq::format {

void StateReader::read_windows() {
  std::unordered_map<std::uint64_t, Index> by_id;
  view_.each<state::Window>([&](const auto*, const state::Window& record) {
    if (record.id == 0 || record.checksum != record.digest()) return;
    by_id[record.id] = report_.windows.size();
    report_.windows.emplace_back(read<Window>(record)).id = fmt::format("{:016x}", record.id);
  });

  // Targets that were reached alike come together, and make one entry.
  std::set<std::tuple<Index, Index, std::int64_t, std::int64_t, std::int64_t>> touched;
  view_.each<state::Reach>([&](const auto*, const state::Reach& record) {
    const auto window = by_id.find(record.window);
    const KnownSite* known = site(record.site);
    if (window == by_id.end() || !known || record.checksum != record.digest()) return;
    const auto add = [&](const state::TargetByte& byte) {
      touched.emplace(window->second, known->index, byte.displacement, byte.offset, record.target);
    };
    if (record.lowest.offset < 0 || report_.windows[window->second].dynamic) add(record.lowest);
    add(record.highest);
    add(record.most_displaced);
  });
  for (const auto& [window, call_site, displacement, offset, target] : touched) {
    std::vector<Reach>& reaches = report_.windows[window].reaches;
    Reach* last = reaches.empty() ? nullptr : &reaches.back();
    if (last && last->site == call_site && last->displacement == displacement &&
        last->offset == offset && last->first_target + last->targets == target) {
      ++last->targets;
    } else {
      reaches.push_back({call_site, target, 1, displacement, offset});
    }
  }
}

}  // namespace mpireq::format
