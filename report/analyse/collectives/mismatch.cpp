#include "report/analyse/collectives/mismatch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/analyse/hang/steps.hpp"
#include "report/analyse/words.hpp"

namespace mpireq::analyse::collectives {
namespace {

constexpr std::size_t most_parties = 6;

std::string headline(const Job& job, const Mismatch& mismatch, std::string_view communicator) {
  const Disagreement& what = mismatch.what;
  if (what.topic.empty())
    return fmt::format("ranks call different collectives on {}", communicator);
  const std::string_view routine =
      mismatch.is_located ? format::routine_named(job.sites[what.parties[0].site].routine).base
                          : "an earlier collective";
  return fmt::format("ranks disagree on {} in {} on {}", what.topic, routine, communicator);
}

// Whether the finding is about a call of one of the parties, or about its request.
bool involves(const Finding& finding, const std::vector<Party>& parties) {
  return std::ranges::any_of(parties, [&](const Party& party) {
    return finding.site == party.site ||
           std::ranges::count(finding.related, party.site, &Related::site) != 0;
  });
}

RankList ranks_of(const std::vector<Party>& parties) {
  RankList ranks;
  for (const Party& party : parties)
    ranks.insert(ranks.end(), party.ranks.begin(), party.ranks.end());
  std::ranges::sort(ranks);
  return ranks;
}

bool shares_a_rank(const Finding& finding, const RankList& ranks) {
  return std::ranges::any_of(finding.ranks,
                             [&](auto rank) { return std::ranges::binary_search(ranks, rank); });
}

void take_in_errors(Job& job, const Disagreement& what, Finding& finding) {
  const auto is_selected = [&](std::int64_t rank) { return job.find_rank(rank)->selected; };
  if (std::ranges::none_of(finding.ranks, is_selected)) return;  // It will not be shown.
  for (std::size_t index = job.findings.size(); index-- > 0;) {
    const Finding& error = job.findings[index];
    if (error.check != info("mpi-error"_check).name || !involves(error, what.parties)) continue;
    finding.add_mpi_error(fmt::format("on {}, {}", name_ranks(error.ranks), error.message));
    if (error.site != finding.site &&
        std::ranges::count(finding.related, error.site, &Related::site) == 0) {
      finding.related.push_back({"noticed", error.site, error.ranks});
    }
    job.remove_finding(index);
  }
}

void point_deadlock_to(Job& job, const Disagreement& what) {
  for (Finding& deadlock : job.findings) {
    if (deadlock.check != info("deadlock"_check).name) continue;
    if (!involves(deadlock, what.parties) &&
        !(what.derails && shares_a_rank(deadlock, ranks_of(what.parties)))) {
      continue;
    }
    deadlock.hint = fmt::format("this follows from the collective-mismatch in {}; fix that first",
                                name_line(job.sites[what.parties[0].site]));
  }
}

}  // namespace

void add_mismatch(Job& job, const Mismatch& mismatch, std::string_view communicator) {
  const Disagreement& what = mismatch.what;
  Finding finding{.check = std::string(info("collective-mismatch"_check).name),
                  .severity = what.severity,
                  .site = what.parties[0].site,
                  .ranks = what.parties[0].ranks,
                  .count = mismatch.count,
                  .message = headline(job, mismatch, communicator),
                  .hint = what.hint};
  for (const SiteId site : mismatch.candidates) finding.related.push_back({"candidate", site});
  for (const Party& party :
       std::span(what.parties).first(std::min(what.parties.size(), most_parties))) {
    finding.details.push_back(fmt::format("{}: {} in {}", name_ranks(party.ranks), party.values,
                                          name_line(job.sites[party.site])));
    if (party.site == finding.site) continue;
    auto known = std::ranges::find_if(finding.related, [&](const Related& related) {
      return related.site == party.site && related.role == "called";
    });
    if (known == finding.related.end())
      known = finding.related.insert(known, {"called", party.site});
    for (const std::int64_t rank : party.ranks) add_rank(known->ranks, rank);
  }
  if (what.parties.size() > most_parties) {
    finding.details.push_back("and " + counted(what.parties.size() - most_parties, "more group"));
  }
  if (mismatch.sequence != 0) {
    finding.details.push_back(
        fmt::format("this is collective number {} there", with_commas(mismatch.sequence)));
  }
  if (!mismatch.remark.empty()) finding.details.push_back(mismatch.remark);
  if (what.severity == format::Severity::error && mismatch.is_located) {
    take_in_errors(job, what, finding);
    point_deadlock_to(job, what);
  }
  job.add_finding(std::move(finding));
}

}  // namespace mpireq::analyse::collectives
