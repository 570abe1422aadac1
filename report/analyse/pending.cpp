// The requests of ranks that died or are still running.
#include <algorithm>
#include <tuple>

#include "report/analyse/analyses.hpp"

namespace mpireq::analyse {

void list_pending(Job& job) {
  std::map<std::pair<SiteId, bool>, Pending> groups;
  for (const Rank* rank : job.selected_ranks()) {
    if (rank->checked_at_end) continue;
    for (const auto& request : rank->report.live) {
      const SiteId site = rank->sites[request.site];
      const Arguments arguments =
          request.envelopes.empty() ? Arguments() : Arguments(*rank, request.envelopes.front());
      Pending& group =
          groups
              .try_emplace({site, request.active}, Pending{site, request.active, {}, 0, arguments})
              .first->second;
      format::keep_common(group.arguments, arguments);
      group.count += request.count;
      add_rank(group.ranks, rank->number());
    }
  }
  for (auto& entry : groups) job.pending.push_back(std::move(entry.second));
  std::stable_sort(job.pending.begin(), job.pending.end(),
                   [](const Pending& left, const Pending& right) {
                     return std::tie(left.active, left.count) > std::tie(right.active, right.count);
                   });
}

}  // namespace mpireq::analyse
