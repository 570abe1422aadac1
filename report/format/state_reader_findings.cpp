// The findings that the rank recorded, and those that follow from what it left live.
#include "report/format/checks.hpp"
#include "report/format/state_reader.hpp"

namespace mpireq::format {

void StateReader::read_findings() {
  bool left_normally = header_.end == state::End::finalized;
  view_.each<state::Finding>([&](const state::Finding* address, const state::Finding& record) {
    const KnownSite* guilty = site(record.site);
    if (!guilty || record.count == 0 || static_cast<std::size_t>(record.check) >= checks.size()) {
      return;
    }
    if (record.check == "no-finalize"_check) {
      // It is recorded as the exit begins, and a destructor may yet call MPI_Finalize.
      if (report_.end_cause != "exit") return;
      left_normally = true;
    }
    Finding& finding = report_.findings.emplace_back(Finding{
        .check = std::string(info(record.check).name),
        .severity = std::string(name(record.severity)),
        .site = guilty->index,
        .count = record.count,
        .message = state::text(record.message),
        .hint = state::text(record.hint),
        .mpi_error =
            state::text(view_.extended<state::FindingWithError>(address, record).mpi_error),
    });
    if (const KnownSite* subject = site(record.subject)) {
      finding.kind = report_.sites[subject->index].kind;
      finding.envelope = envelope(record.envelope, subject->record.traits);
      if (finding.envelope == Envelope{}) finding.envelope.reset();
    }
    for (const state::Related& related : record.related) {
      if (const KnownSite* other = site(related.site)) {
        finding.related.push_back({state::text(related.role), other->index});
      }
    }
  });
  if ((header_.incomplete & state::unseen::completions) == 0) add_leftover_findings(left_normally);
}

// Where copies of a shared handle value were completed, the tool had to guess which request each
// was. Any site that it guessed since the list was last empty may be the one that really leaked.
StateReader::SitesByHandle StateReader::guessed_sites() const {
  std::map<std::uint64_t, std::uint64_t> handles;  // by epoch
  view_.each<state::SharedHandleList>(
      [&](const auto*, const state::SharedHandleList& list) { handles[list.epoch] = list.handle; });
  SitesByHandle sites;
  for (const auto& [address, known] : stats_by_site_) {
    const auto handle = handles.find(known.guessed_in);
    if (handle != handles.end()) sites[handle->second].insert(known.site->index);
  }
  return sites;
}

std::vector<Related> StateReader::candidates(Index site, const Leftover& leftover,
                                             SitesByHandle& guessed) {
  constexpr std::size_t most = 8;
  std::vector<Related> related;
  for (const std::uint64_t handle : leftover.shared_handles) {
    for (const Index other : guessed[handle]) {
      if (related.size() == most) break;
      if (other != site && std::ranges::count(related, other, &Related::site) == 0) {
        related.push_back({"candidate", other});
      }
    }
  }
  return related;
}

void StateReader::add_leftover_findings(bool left_normally) {
  SitesByHandle guessed = guessed_sites();
  const std::uint64_t live = report_.requests.live;
  std::uint64_t most = 0;
  for (const auto& [key, leftover] : leftovers_) most = std::max(most, leftover.count);

  for (const auto& [key, leftover] : leftovers_) {
    const Index index = key.first;
    const Leftover& left = leftover;
    const auto add = [&](Check check) -> Finding& {
      const std::string& kind = report_.sites[index].kind;
      const std::string direction = left.envelope ? left.envelope->direction : "";
      const auto noun = request_noun(kind, direction == "send", direction == "receive");
      return report_.findings.emplace_back(Finding{
          .check = std::string(info(check).name),
          .severity = std::string(name(info(check).severity)),
          .site = index,
          .count = left.count,
          .message = counted_message(check, noun, left.count).value_or(""),
          .kind = kind,
          .envelope = left.envelope,
      });
    };
    if (live >= state::growth_threshold && left.count >= most / 10) add("growth"_check);
    if (!left_normally || (!key.second && header_.end != state::End::finalized)) continue;

    Finding& finding = add(key.second ? "leak"_check : "unfreed"_check);
    finding.related = candidates(index, left, guessed);
    if (!finding.related.empty()) {
      finding.hint =
          "these requests share a handle value with those of the candidates, and copies hide "
          "which were completed; run with --check for the exact line";
    } else if (left.overwritten > 0) {
      finding.hint =
          "the handle was overwritten while active; keep one handle for each request and wait on "
          "all";
    } else if (key.second && left.cancelled > 0) {
      finding.hint = "MPI_Cancel does not complete a request; wait on it afterwards";
    }
  }
}

}  // namespace mpireq::format
