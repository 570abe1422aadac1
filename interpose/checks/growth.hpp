// growth: says so, once, when requests pile up. The report lists them only if they are still live.
#pragma once

#include <map>

#include "interpose/track/findings.hpp"

namespace mpireq::checks::growth {

struct Subscriber : AtLevel<Level::always> {
  static void on(const event::NewPeak& peak) {
    static std::atomic_flag said;
    if (peak.live < state::growth_threshold || said.test_and_set()) return;
    std::map<const Site*, std::int64_t> by_site;
    for (const ThreadState* thread = all_threads(); thread; thread = thread->next) {
      for (const SiteStats* stats = thread->newest_stats; stats; stats = stats->older) {
        if (stats->counted && stats->live() > 0) by_site[&stats->where()] += stats->live();
      }
    }
    std::vector<std::pair<const Site*, std::int64_t>> holders(by_site.begin(), by_site.end());
    std::ranges::sort(holders, std::greater{}, [](const auto& holder) { return holder.second; });
    holders.resize(std::min<std::size_t>(holders.size(), 3));
    std::string text = fmt::format("{} requests are live", peak.live);
    for (const auto& [site, count] : holders) {
      text += fmt::format(", {}% from {} at {}", (100 * count + peak.live / 2) / peak.live,
                          site->called->name, locate(*site));
    }
    say_now(text + " [growth]");
  }
};

}  // namespace mpireq::checks::growth
