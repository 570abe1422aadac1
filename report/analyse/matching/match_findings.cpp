#include "report/analyse/matching/match_findings.hpp"

#include <fmt/core.h>

#include "report/analyse/words.hpp"

namespace mpireq::analyse::matching {
namespace {

using format::Check;

constexpr std::size_t most_candidates = 4;

// At the site of `faulty`, with the tag and size of `send`.
Finding make_finding(Check check, const Transfers& faulty, SiteId site, const Transfers& send,
                     std::uint64_t count) {
  const bool sends = &faulty == &send;
  format::Envelope envelope{.direction = sends ? "send" : "receive",
                            .communicator = faulty.communicator,
                            .world_peer = sends ? send.peer : send.rank->number(),
                            .tag = send.tag};
  if (!send.bytes_vary) envelope.bytes = send.bytes;
  return {.check = std::string(info(check).name),
          .severity = info(check).severity,
          .site = site,
          .ranks = {faulty.rank->number()},
          .count = count,
          .arguments = Arguments(*faulty.rank, envelope)};
}

// Returns whether any has a site that the finding did not name yet.
bool add_candidates(Finding& finding, const MatchFindings::Candidates& candidates) {
  std::set<SiteId> named{finding.site};
  for (const Related& related : finding.related) named.insert(related.site);
  std::size_t added = 0;
  for (const Transfers* candidate : candidates) {
    const auto site = candidate->site;
    if (!site || !named.insert(*site).second) continue;
    finding.related.push_back({"candidate", *site, {candidate->rank->number()}});
    if (++added == most_candidates) break;
  }
  if (added > 0) {
    finding.details.emplace_back(
        "the order of these messages is not known, so it may be any of the lines below");
  }
  return added > 0;
}

}  // namespace

void MatchFindings::paired(const Transfers& send, const Transfers& receive, std::uint64_t count,
                           const Candidates& candidates) {
  const auto sent_at = send.site;
  const auto received_at = receive.site;
  truncations.note_pair(send, receive);
  const auto found = difference(send, receive);
  if (!found || !sent_at || !received_at) return;
  Finding finding = make_finding("type-mismatch"_check, receive, *received_at, send, count);
  const std::string what =
      found->offset == 0 ? "a message"
                         : fmt::format("at byte {} of a message, data", with_commas(found->offset));
  finding.message =
      fmt::format("{} sent as {} was received as {}", what, found->sent, found->received);
  if (found->harmless) finding.severity = format::Severity::warning;
  if (found->sent == "MPI_BYTE" || found->received == "MPI_BYTE") {
    finding.hint = "MPI_BYTE matches only MPI_BYTE; use it on both sides or on neither";
  }
  finding.related.push_back({"sent", *sent_at, {send.rank->number()}});
  if (!has_mismatch(send) && !add_candidates(finding, candidates))
    mismatched_sites_.insert(sent_at);
  job_.add_finding(std::move(finding));
}

void MatchFindings::never_received(const Transfers& send, std::uint64_t count,
                                   const Candidates& candidates, const Transfers* unless) {
  const auto site = send.site;
  if (!site) return;
  Finding finding = make_finding("unmatched"_check, send, *site, send, count);
  finding.message = info("unmatched"_check).explanation;
  add_candidates(finding, candidates);
  if (const auto other = unless ? unless->site : std::nullopt) {
    finding.details.emplace_back(
        "it is also possible that a cancelled or failed receive of another type matched it");
    finding.related.push_back({"other", *other, {unless->rank->number()}});
  }
  job_.add_finding(std::move(finding));
}

bool MatchFindings::has_mismatch(const Transfers& send) const {
  return mismatched_sites_.contains(send.site);
}

}  // namespace mpireq::analyse::matching
