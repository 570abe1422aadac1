// The findings that the rank recorded, and those that follow from what it left live.
#include "report/format/checks.hpp"
#include "report/format/state_reader.hpp"

namespace mpireq::format {

void StateReader::read_findings() {
  view_.each<state::Finding>([&](const auto*, const state::Finding& record) {
    const KnownSite* guilty = site(record.site);
    if (!guilty || record.count == 0 || static_cast<std::size_t>(record.check) >= checks.size()) {
      return;
    }
    Finding& finding = report_.findings.emplace_back(Finding{
        .check = std::string(info(record.check).name),
        .severity = std::string(name(record.severity)),
        .site = guilty->index,
        .count = record.count,
        .message = state::text(record.message),
        .hint = state::text(record.hint),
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
  if (header_.incomplete == 0) add_leftover_findings();
}

// Where copies of a shared handle value were completed, the tool had to guess which request each
// was. Any site that it guessed since the pile was last empty may be the one that really leaked.
std::vector<Related> StateReader::candidates(Index site, const Leftover& leftover) const {
  std::set<std::uint64_t> epochs;
  view_.each<state::Pile>([&](const auto*, const state::Pile& pile) {
    if (leftover.shared_handles.contains(pile.handle)) epochs.insert(pile.epoch);
  });
  std::set<Index> sites;
  for (const auto& [address, known] : tallies_) {
    if (epochs.contains(known.guessed_in)) sites.insert(known.site->index);
  }
  sites.erase(site);
  std::vector<Related> related;
  for (const Index other : sites) {
    if (related.size() < 8) related.push_back({"candidate", other});
  }
  return related;
}

void StateReader::add_leftover_findings() {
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
    if (live >= state::growth_threshold && left.count >= most / 10) add(Check::growth);
    if (header_.end != state::End::finalized) continue;

    Finding& finding = add(key.second ? Check::leak : Check::unfreed);
    if (!left.shared_handles.empty()) finding.related = candidates(index, left);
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
