#include "report/format/live_request_checks.hpp"

namespace mpireq::format {

void LiveRequestChecks::add_request(const state::Request& record, const LiveRequest& request) {
  if (record.flags & state::flag::doubtful) return;
  Group& group = groups_[{request.site, request.active}];
  if (!request.envelopes.empty()) {
    if (!group.envelope) group.envelope = request.envelopes[0];
    keep_common(*group.envelope, request.envelopes[0]);
  }
  ++group.count;
  group.cancelled |= request.cancelled;
  group.overwritten |= (record.flags & state::flag::overwritten) != 0;
  if (record.flags & state::flag::shared) group.shared_handles.insert(record.handle);
}

std::vector<Related> LiveRequestChecks::candidates(Index site, const Group& group) {
  constexpr std::size_t most = 8;
  std::vector<Related> related;
  for (const std::uint64_t handle : group.shared_handles) {
    for (const Index other : guessed_[handle]) {
      if (related.size() == most) break;
      if (other != site && std::ranges::count(related, other, &Related::site) == 0) {
        related.push_back({"candidate", other});
      }
    }
  }
  return related;
}

void LiveRequestChecks::add_findings(RankReport& report) {
  // An exception skips the waits, and mpi4py then finalizes.
  const bool finalized = report.end == "finalized" && report.crash.empty();
  const bool exited =
      std::ranges::count(report.findings, info("no-finalize"_check).name, &Finding::check) != 0;
  std::uint64_t most = 0;
  for (const auto& [key, group] : groups_) most = std::max(most, group.count);

  for (const auto& entry : groups_) {
    const Index index = entry.first.first;
    const bool active = entry.first.second;
    const Group& left = entry.second;
    const auto add = [&](Check check) -> Finding& {
      const std::string& kind = report.sites[index].kind;
      const std::string direction = left.envelope ? left.envelope->direction : "";
      const auto noun = request_noun(kind, direction == "send", direction == "receive");
      return report.findings.emplace_back(Finding{
          .check = std::string(info(check).name),
          .severity = std::string(name(info(check).severity)),
          .site = index,
          .count = left.count,
          .message = counted_message(check, noun, left.count).value_or(""),
          .kind = kind,
          .envelope = left.envelope,
      });
    };
    if (report.requests.live >= state::growth_threshold && left.count >= most / 10)
      add("growth"_check);
    if (!finalized && !(exited && active)) continue;

    Finding& finding = add(active ? "leak"_check : "unfreed"_check);
    finding.related = candidates(index, left);
    if (!finding.related.empty()) {
      finding.hint =
          "these requests share a handle value with those of the candidates, and copies hide "
          "which were completed; run with --check for the exact line";
    } else if (left.overwritten) {
      finding.hint =
          "the handle was overwritten while active; keep one handle for each request and wait on "
          "all";
    } else if (active && left.cancelled) {
      finding.hint = "MPI_Cancel does not complete a request; wait on it afterwards";
    }
  }
}

}  // namespace mpireq::format
