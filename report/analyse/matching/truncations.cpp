#include "report/analyse/matching/truncations.hpp"

#include <fmt/core.h>

#include "report/analyse/words.hpp"

namespace mpireq::analyse::matching {
namespace {

constexpr std::size_t most_senders = 4;
constexpr std::size_t most_pairs = 65'536;  // of one receiving site

bool is_truncation(const Finding& finding) {
  return finding.check == info("mpi-error"_check).name &&
         format::tells_of_truncation(finding.message);
}

std::uint64_t most_bytes(const Transfers& sends) { return std::max(sends.bytes, sends.most_bytes); }

// The lines that posted the receives that the finding suspects.
std::vector<SiteId> receive_sites(const Finding& finding) {
  std::vector<SiteId> sites;
  for (const Related& related : finding.related) {
    if (related.role == "created") sites.push_back(related.site);
  }
  return sites.empty() ? std::vector{finding.site} : sites;
}

// MPI_Sendrecv's finding has the arguments of its send.
bool fits(const Finding& finding, const Transfers& send, const Transfers& receive) {
  if (!std::ranges::binary_search(finding.ranks, receive.rank->number())) return false;
  if (!finding.arguments || finding.arguments->direction != "receive") return true;
  const Arguments& failed = *finding.arguments;
  const auto allows = [](std::optional<std::int64_t> asked, std::int64_t sent) {
    return asked.value_or(format::any) == format::any || asked == sent;
  };
  return allows(failed.tag, send.tag) && allows(failed.peer, send.rank->number()) &&
         most_bytes(send) > failed.bytes.value_or(0);
}

// Sending doubles to a receive of as many integers is one fault.
bool merge_into_mismatch(const Finding& truncation, std::vector<Finding>& findings) {
  const auto sites = receive_sites(truncation);
  const auto mismatch = std::ranges::find_if(findings, [&](const Finding& other) {
    return other.check == info("type-mismatch"_check).name &&
           other.severity == format::Severity::error && sites == std::vector{other.site} &&
           std::ranges::includes(other.ranks, truncation.ranks);
  });
  if (mismatch == findings.end()) return false;
  mismatch->add_mpi_error(truncation.message);
  if (truncation.site != mismatch->site) mismatch->related.push_back({"noticed", truncation.site});
  return true;
}

}  // namespace

Truncations::Truncations(Job& job) : job_(job) {
  for (const Finding& finding : job.findings) {
    if (is_truncation(finding)) receivers_.insert(finding.ranks.begin(), finding.ranks.end());
  }
}

void Truncations::note_pair(const Transfers& send, const Transfers& receive) {
  const auto site = receive.site;
  if (site && send.site && affects(*receive.rank) && most_bytes(send) > receive.bytes) {
    auto& pairs = too_long_[*site];
    if (pairs.size() < most_pairs) pairs.push_back({send, receive});
  }
}

bool Truncations::add_senders(Finding& finding) const {
  const std::vector<SiteId> suspects = receive_sites(finding);
  std::set<SiteId> faulty;
  std::map<SiteId, RankList> senders;
  std::set<std::uint64_t> sizes;
  for (const SiteId site : suspects) {
    const auto pairs = too_long_.find(site);
    if (pairs == too_long_.end()) continue;
    for (const auto& [send, receive] : pairs->second) {
      if (!fits(finding, send, receive)) continue;
      faulty.insert(site);
      add_rank(senders[*send.site], send.rank->number());
      sizes.insert({send.bytes, most_bytes(send)});
    }
  }
  if (senders.empty()) return false;
  std::erase_if(finding.related, [&](const Related& related) {
    return related.role == "created" && !faulty.contains(related.site);
  });
  if (suspects.size() > 1 && faulty.size() == 1) {
    finding.message = finding.message.substr(0, finding.message.find(": ")) +
                      ": the message was truncated: it is longer than the receive buffer";
  }
  finding.details.push_back(fmt::format("the message that was sent has {}{} bytes",
                                        sizes.size() > 1 ? "up to " : "",
                                        with_commas(*sizes.rbegin())));
  for (std::size_t shown = 0; const auto& [site, ranks] : senders) {
    if (shown == most_senders) break;
    finding.related.push_back({shown++ == 0 ? "sent" : "candidate", site, ranks});
  }
  return true;
}

void Truncations::explain() {
  for (std::size_t index = job_.findings.size(); index-- > 0;) {
    Finding& finding = job_.findings[index];
    if (is_truncation(finding) && add_senders(finding) &&
        merge_into_mismatch(finding, job_.findings)) {
      job_.remove_finding(index);
    }
  }
}

}  // namespace mpireq::analyse::matching
