#include "report/analyse/one_sided/races.hpp"

#include <fmt/core.h>

namespace mpireq::analyse::one_sided {
namespace {

constexpr std::size_t most_open_races = 256;  // each release looks at all of them

std::string_view verb_of(const Access& access) {
  return access.kind == AccessKind::atomic_write ? "updates" : access.writes() ? "writes" : "reads";
}

std::string name_access(const Job& job, const Access& access) {
  const std::string& routine = job.sites[access.site].routine;
  if (!format::is_call(routine)) return access.writes() ? "a store" : "a load";
  return access.is_local ? "the buffer of " + routine : routine;
}

std::string hint_for(const Access& one, const Access& other) {
  if (one.is_atomic() && other.is_atomic()) {
    return "accumulates are atomic only if they use the same basic datatype, at the same offsets";
  }
  if (other.is_polling)
    return "read a flag with MPI_Fetch_and_op and MPI_NO_OP, or call MPI_Win_sync in the loop";
  if (one.rank != other.rank) return "";
  return "operations of one rank are not ordered either: put MPI_Win_flush or the end of the epoch "
         "between the two, or use MPI_Accumulate with MPI_REPLACE";
}

}  // namespace

void Races::add(const Touch& earlier, const Touch& later, Bytes bytes) {
  // The finding is at a remote access, and at the same one in whichever order they were replayed.
  const auto rank_of = [](const Touch& touch) {
    const Access& access = *touch.access;
    return std::tuple(access.is_local, !access.writes(), access.rank, access.site);
  };
  const auto& [first, second] = std::ranges::minmax(earlier, later, {}, rank_of);
  const std::tuple key{first.access->site, second.access->site, first.access->rank};
  if (certain_.contains(key)) return;
  Race race{{first, second}, bytes, {}};
  for (const std::size_t index : {0, 1}) {
    const Access& access = *race.touches[index].access;
    const Access& other = *race.touches[1 - index].access;
    // A rank's own operations are ordered only by its own calls.
    race.may_precede[index] =
        access.rank == other.rank ? 0 : order_.acquired_between(access, other);
    if (order_.was_released(access, race.may_precede[index])) return;
  }
  if ((race.may_precede[0] | race.may_precede[1]) == 0) {
    open_.erase(key);
    certain_.emplace(key, std::move(race));
  } else if (open_.size() < most_open_races) {
    open_.try_emplace(key, std::move(race));
  }
}

void Races::release(UnseenOrder::Means means, replay::VectorClock& clock) {
  const replay::VectorClock now = clock.share();
  order_.release(means, now);
  std::erase_if(open_, [&](const auto& each) {
    const auto may_order = [&](std::size_t index) {
      const auto& [touches, bytes, may_precede] = each.second;
      return (may_precede[index] >> means & 1) != 0 &&
             (now.is_partial || now.follows(*touches[index].access->completed)) &&
             !now.follows(touches[1 - index].access->clock.own);
    };
    return may_order(0) || may_order(1);
  });
}

void Races::acquire(UnseenOrder::Means means, replay::VectorClock& clock) {
  ++clock.own.count;
  order_.acquire(means, clock.own);
}

Finding Races::finding_of(const Race& race) const {
  const Job& job = setting_.job;
  const Access& one = *race.touches[0].access;
  const Access& other = *race.touches[1].access;
  Finding finding{
      .check = std::string(info("rma-race"_check).name),
      // The unified memory model lets a rank poll, if it can do without any order.
      .severity = other.is_polling ? format::Severity::warning : format::Severity::error,
      .site = one.site,
      .ranks = {one.rank},
      .message = fmt::format("{} and {} use the same bytes of a window, in no defined order",
                             name_access(job, one), name_access(job, other)),
      .details = {fmt::format(
          "rank {} {} bytes {} to {} of the window of rank {}, and rank {} {} them", one.rank,
          verb_of(one), race.bytes.begin, race.bytes.end - 1, race.bytes.target, other.rank,
          verb_of(other))},
      .hint = hint_for(one, other)};
  const bool is_call = format::is_call(job.sites[other.site].routine);
  finding.related.push_back({is_call ? "other" : "accessed", other.site, {other.rank}});
  return finding;
}

void Races::report(Job& job) const {
  for (const auto& [key, race] : certain_) job.add_finding(finding_of(race));
  // The release may be in a part of the run that no log has.
  if (!std::ranges::all_of(setting_.surveys, &replay::Survey::is_whole)) return;
  for (const auto& [key, race] : open_) job.add_finding(finding_of(race));
}

}  // namespace mpireq::analyse::one_sided
