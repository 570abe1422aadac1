#include "report/analyse/job_merger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/format/routines.hpp"

namespace mpireq::analyse {
namespace {

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

bool is_profiled(const std::string& routine) {
  return format::is_call(routine) && !format::routine_named(routine).is(state::trait::local);
}

}  // namespace

SiteId JobMerger::intern(const format::Site& site, symbolize::Stack& stack) {
  const std::hash<std::string_view> hash;
  const std::size_t key = hash(site.routine) ^ hash(bytes_of(stack));
  for (auto [entry, end] = sites_.equal_range(key); entry != end; ++entry) {
    const Site& known = job_.sites[entry->second];
    if (known.routine == site.routine && known.stack == stack) return entry->second;
  }
  const auto id = static_cast<SiteId>(job_.sites.size());
  job_.sites.push_back({site.routine, site.kind, std::move(stack), site.truncated});
  sites_.emplace(key, id);
  return id;
}

Membership JobMerger::intern(format::Communicator communicator) {
  Membership membership{.collectives = std::exchange(communicator.collectives, 0)};
  communicator.site.reset();
  auto& shared = communicators_[fmt::format(
      "{}\n{}\n{}\n{}\n{}{}", communicator.id, communicator.name, communicator.type,
      communicator.ranks.size(), bytes_of(communicator.ranks), bytes_of(communicator.remote))];
  if (!shared) shared = std::make_shared<const format::Communicator>(std::move(communicator));
  membership.communicator = shared;
  return membership;
}

void JobMerger::add_finding(const Rank& rank, const format::Finding& finding) {
  Finding merged{
      .check = finding.check,
      .severity = finding.severity == "error" ? format::Severity::error : format::Severity::warning,
      .site = rank.sites[finding.site],
      .ranks = {rank.number()},
      .count = finding.count,
      .message = finding.message,
      .hint = finding.hint,
      .kind = finding.kind};
  if (!finding.mpi_error.empty()) merged.add_mpi_error(finding.mpi_error);
  if (finding.envelope) merged.arguments.emplace(rank, *finding.envelope);
  for (const auto& related : finding.related) {
    merged.related.push_back({related.role, rank.sites[related.site], {rank.number()}});
  }
  job_.add_finding(std::move(merged));
}

void JobMerger::add_note(const Rank& rank, const std::string& text) {
  const auto [entry, is_new] = notes_.try_emplace(text, job_.notes.size());
  if (is_new) job_.notes.push_back({text});
  add_rank(job_.notes[entry->second].ranks, rank.number());
}

void JobMerger::add(format::RankReport& report, std::vector<symbolize::Stack> stacks,
                    bool selected) {
  // These stay with the caller, whose thread frees them while the next rank is being merged.
  format::RankReport bulk;
  bulk.modules.swap(report.modules);
  bulk.frames.swap(report.frames);
  bulk.sites.swap(report.sites);
  bulk.stacks.swap(report.stacks);
  bulk.findings.swap(report.findings);
  bulk.notes.swap(report.notes);
  bulk.communicators.swap(report.communicators);

  const auto place =
      std::partition_point(job_.ranks.begin(), job_.ranks.end(),
                           [&](const Rank& one) { return one.number() < report.rank; });
  Rank& rank = *job_.ranks.insert(place, {.report = std::move(report), .selected = selected});
  rank.peers = Peers(std::exchange(rank.report.peers, {}));
  rank.history = History(bulk.sites);
  rank.checked_at_end =
      rank.finalized() || std::ranges::count(bulk.findings, info("no-finalize"_check).name,
                                             &format::Finding::check) != 0;
  rank.sites.reserve(bulk.sites.size());
  for (std::size_t index = 0; index < bulk.sites.size(); ++index) {
    rank.sites.push_back(intern(bulk.sites[index], stacks[index]));
  }
  for (std::size_t index = 0; index < bulk.stacks.size(); ++index) {
    const format::ThreadStack& taken = bulk.stacks[index];
    if (!taken.current) continue;
    format::Site site;
    site.truncated = taken.truncated;
    rank.stacks.push_back(
        {taken.id, intern(site, stacks[bulk.sites.size() + index]), taken.motion});
  }
  for (auto& one : bulk.communicators) rank.communicators.push_back(intern(std::move(one)));

  if (selected) {
    format::add_up<format::Totals>(job_, rank.report);
    for (std::size_t index = 0; index < bulk.sites.size(); ++index) {
      const format::Site& site = bulk.sites[index];
      if (site.calls == 0 && !is_profiled(site.routine)) continue;
      job_.sites[rank.sites[index]].add(rank, site);
      job_.routines[site.routine].add(rank.number(), site);
    }
    for (const auto& finding : bulk.findings) add_finding(rank, finding);
    for (const auto& note : bulk.notes) add_note(rank, note);
  }
  report = std::move(bulk);
}

Job JobMerger::finish(const RankFilter& filter) && {
  for (std::int64_t number = 0; number < job_.size; ++number) {
    if (filter.contains(number) && job_.find_rank(number) == nullptr) {
      job_.missing.push_back(number);
    }
  }
  for (Finding& finding : job_.findings) {
    for (Related& related : finding.related) {
      if (related.ranks == finding.ranks) related.ranks.clear();
    }
  }
  return std::move(job_);
}

}  // namespace mpireq::analyse
