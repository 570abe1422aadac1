#include "interpose/checks/growth.hpp"

#include <fmt/format.h>

#include <map>

#include "interpose/checks/findings.hpp"
#include "interpose/track/thread_state.hpp"

namespace mpireq::checks {

void check_growth(std::uint64_t live) {
  static std::atomic_flag said;
  if (live < state::growth_threshold || said.test_and_set()) return;

  std::map<const track::Site*, std::int64_t> by_site;
  for (const track::ThreadState* thread = track::all_threads(); thread; thread = thread->next) {
    for (const track::SiteStats* stats = thread->newest_stats; stats; stats = stats->older) {
      if (stats->counted && stats->live() > 0) by_site[&stats->where()] += stats->live();
    }
  }
  std::vector<std::pair<const track::Site*, std::int64_t>> holders(by_site.begin(), by_site.end());
  std::ranges::sort(holders, std::greater{}, [](const auto& holder) { return holder.second; });
  holders.resize(std::min<std::size_t>(holders.size(), 3));

  std::string text = fmt::format("{} requests are live", live);
  for (const auto& [site, count] : holders) {
    text += fmt::format(", {}% from {} at {}", (100 * count + live / 2) / live, site->called->name,
                        track::locate(*site));
  }
  say_now(text + " [growth]");
}

}  // namespace mpireq::checks
