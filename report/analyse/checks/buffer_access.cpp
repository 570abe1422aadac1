// buffer-access: where a write was seen, the changed contents are no second finding.
#include <algorithm>

#include "report/analyse/analyses.hpp"

namespace mpireq::analyse {
namespace {

void fold_modified_buffers(Job& job) {
  for (std::size_t index = job.findings.size(); index-- > 0;) {
    const Finding& modified = job.findings[index];
    if (modified.check != info("buffer-modified"_check).name) continue;
    const auto access = std::ranges::find_if(job.findings, [&](const Finding& each) {
      return each.check == info("buffer-access"_check).name &&
             std::ranges::count(each.related, modified.site, &Related::site) != 0;
    });
    if (access == job.findings.end()) continue;
    // Only some of the operations have a watchpoint.
    access->count = std::max(access->count, modified.count);
    for (const std::int64_t rank : modified.ranks) add_rank(access->ranks, rank);
    access->related.insert(access->related.end(), modified.related.begin(), modified.related.end());
    job.remove_finding(index);
  }
}

const RegisteredCheck access_check("buffer-access"_check, fold_modified_buffers);

}  // namespace
}  // namespace mpireq::analyse
