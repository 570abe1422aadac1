#include "report/analyse/hang/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/analyse/hang/hang_analysis.hpp"

namespace mpireq::analyse {
namespace {

constexpr std::size_t most_details = 6;
constexpr std::size_t most_related = 8;

const std::map<std::string_view, std::string_view> hints{
    {"tag", "give the receive the tag that the sender uses"},
    {"communicator", "send and receive on the same communicator; a duplicate is a different one"},
    {"peer", "check the ranks that the send and the receive name, within their communicator"},
    {"collective", "have all members call the same collectives, with one root and in one order"},
    {"finalized", "look for a branch or a count that lets the peer skip its call"},
    {"partitions", "call MPI_Pready on every partition after each MPI_Start"},
};

bool overlap(const RankList& few, const RankList& many) {
  return std::ranges::any_of(few,
                             [&](auto rank) { return std::ranges::binary_search(many, rank); });
}

void relate(Finding& finding, const char* role, SiteId site, const RankList& ranks) {
  const bool known = std::ranges::count(finding.related, site, &Related::site) != 0;
  if (!known && site != finding.site && finding.related.size() < most_related) {
    finding.related.push_back({role, site, ranks == finding.ranks ? RankList() : ranks});
  }
}

void add_detail(Finding& finding, const std::string& line) {
  if (finding.details.size() < most_details) finding.details.push_back(line);
}

void add_near_miss(Finding& finding, const NearMiss& miss) {
  if (!overlap(miss.ranks, finding.ranks) && !overlap(miss.other_ranks, finding.ranks)) return;
  const auto hint = hints.find(miss.kind);
  if (finding.hint.empty() && hint != hints.end()) finding.hint = hint->second;
  for (const std::string& example : miss.examples) add_detail(finding, example);
  relate(finding, "posted", miss.site, miss.ranks);
  if (!miss.other_site) return;
  relate(finding, miss.kind == "collective" ? "other" : "sent", *miss.other_site, miss.other_ranks);
}

// With no near miss to show, the waits themselves are the explanation.
void add_waits(Finding& finding, const std::vector<const Place*>& places, const Job& job) {
  for (const Place* place : places) {
    add_detail(finding, fmt::format("{} for {} in {}", subject(place->ranks, "waits", "wait"),
                                    name_awaited(*place), job.sites[*place->site].routine));
  }
  const Place& first = *places.front();
  const Arguments& own = first.requests.empty() ? first.arguments : first.requests[0].arguments;
  if (own.direction == "send") {
    finding.hint = "a send may wait for its receive; post the receives first, or use MPI_Sendrecv";
  } else if (own.direction == "receive") {
    finding.hint = "no message is on its way; look for a send that is missing, or comes too late";
  }
}

// "rank 1 is in MPI_Recv at a.c:19; ranks 0,2 are in MPI_Barrier at a.c:20"
std::string list_calls(const std::vector<const Place*>& places, const Job& job) {
  std::vector<std::string> parts;
  for (const Place* place : std::span(places).first(std::min(places.size(), most_details))) {
    const Site& site = job.sites[*place->site];
    const bool polls = place->state == "polling";
    parts.push_back(fmt::format("{} {} in {}",
                                polls ? subject(place->ranks, "polls with", "poll with")
                                      : subject(place->ranks, "is at", "are at"),
                                site.routine, name_line(site)));
  }
  if (places.size() > parts.size()) parts.emplace_back("and more");
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

void point_stalls_to(const std::string& cause, Job& job) {
  for (Finding& finding : job.findings) {
    if (finding.check == info("stall"_check).name) finding.details.push_back(cause);
  }
}

void add_stalls(const JobSnapshot& snapshot, Job& job) {
  const std::string check(info("stall"_check).name);
  std::set<std::pair<SiteId, std::int64_t>> recorded;
  for (const Finding& finding : job.findings) {
    if (finding.check != check) continue;
    for (const std::int64_t rank : finding.ranks) recorded.emplace(finding.site, rank);
  }
  for (const Rank* rank : job.selected_ranks()) {
    for (const Wait& wait : snapshot.waits[rank->number()]) {
      const format::Thread& thread = *wait.thread;
      const SiteId site = rank->sites[*thread.site];
      if (!wait.is_noticeable() || recorded.contains({site, rank->number()})) continue;
      Finding finding{
          .check = check,
          .site = site,
          .ranks = {rank->number()},
          .message = fmt::format("no progress {} {} when the job was ended",
                                 thread.state == "polling" ? "while polling with" : "in",
                                 job.sites[site].routine),
          .hint = "look at the rank that it waits for; if that one is only slow, allow more time"};
      if (!thread.envelopes.empty()) finding.arguments.emplace(*rank, thread.envelopes.back());
      job.add_finding(std::move(finding));
    }
  }
}

void add_deadlock(const HangAnalysis& hang, Job& job) {
  const bool proven = !hang.deadlocked.empty();
  std::vector<const Place*> places;
  for (const Place& place : hang.places) {
    if (place.role == (proven ? Role::deadlocked : Role::likely_deadlocked))
      places.push_back(&place);
  }
  Finding finding{.check = std::string(info("deadlock"_check).name),
                  .severity = proven ? format::Severity::error : format::Severity::warning,
                  .site = *places.front()->site,
                  .ranks = proven ? hang.deadlocked : hang.likely_deadlocked};
  for (const Place* place : places) {
    relate(finding, "blocked", *place->site, place->ranks);
    for (const auto& requests : place->requests) {
      relate(finding, "created", requests.site, place->ranks);
    }
  }
  for (const NearMiss& miss : hang.near_misses) add_near_miss(finding, miss);
  if (finding.details.empty()) add_waits(finding, places, job);
  const auto has_crashed = [&](auto rank) { return !job.find_rank(rank)->report.crash.empty(); };
  if (std::ranges::any_of(hang.failed_first, has_crashed)) {
    finding.hint = fmt::format("this follows from the crash of {}; fix that first",
                               name_ranks(hang.failed_first));
  }
  finding.message = finding.details.front();
  finding.details.erase(finding.details.begin());
  if (places.size() > 1) finding.details.push_back(list_calls(places, job));
  if (!proven) {
    finding.message.insert(0, "likely deadlock: ");
    finding.details.push_back("it is not proven, as " + hang.unproven);
  }

  RankList involved;
  std::ranges::set_union(finding.ranks,
                         hang.places.front().role <= Role::left_early ? hang.culprits : RankList(),
                         std::back_inserter(involved));
  for (Finding& other : job.findings) {
    if (other.check == info("stall"_check).name && std::ranges::includes(involved, other.ranks)) {
      other.hint = proven ? "this is the deadlock; more time will not help"
                          : "this is the likely deadlock; more time will hardly help";
    }
  }
  job.add_finding(std::move(finding));
}

}  // namespace mpireq::analyse
