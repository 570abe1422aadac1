// rma-range: holds the bytes that each origin touched to the window of their target.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "report/analyse/analyses.hpp"
#include "report/analyse/words.hpp"

namespace mpireq::analyse {
namespace {

// One rank's part of a window.
struct WindowPart {
  const Rank* rank;
  const format::Window* window;
};
using WindowParts = std::map<std::string_view, std::vector<WindowPart>>;  // by id, then by rank

struct Overrun {
  WindowPart target;
  const format::Reach* reach;
  std::int64_t byte;       // from the start of the window; an address in a dynamic one
  std::uint64_t distance;  // from the window; 0 for a byte within it
};

Overrun measure_overrun(const format::Reach& reach, const WindowPart& target) {
  const format::Window& window = *target.window;
  std::int64_t byte = 0;
  if (__builtin_mul_overflow(reach.displacement, window.unit, &byte) ||
      __builtin_add_overflow(byte, reach.offset, &byte)) {
    byte = INT64_MAX;
  }
  const std::uint64_t after = static_cast<std::uint64_t>(byte) - window.base;
  const auto size = static_cast<std::uint64_t>(window.size);
  const std::uint64_t past = after < size ? 0 : after - size + 1;
  return {target, &reach, byte, byte < window.base ? -after : past};
}

std::string overrun_message(const std::string& routine, const Overrun& overrun) {
  const format::Window& window = *overrun.target.window;
  const std::int64_t target = overrun.target.rank->number();
  if (window.dynamic) {
    return fmt::format("{} reaches address {:#x} of rank {}, which never attached it to the window",
                       routine, overrun.byte, target);
  }
  return fmt::format(
      "{} reaches {} {} of the window of rank {}, which has {} (target_disp = {}, disp_unit = {})",
      routine, counted(overrun.distance, "byte"),
      overrun.byte < 0 ? "before the start" : "past the end", target, counted(window.size, "byte"),
      overrun.reach->displacement, window.unit);
}

// The mistake that the figures suggest.
std::string overrun_hint(const Overrun& overrun) {
  const format::Window& window = *overrun.target.window;
  const std::int64_t size = window.size;
  const std::int64_t unit = window.unit;
  const std::int64_t byte = overrun.byte;
  const std::int64_t displacement = overrun.reach->displacement;
  if (window.dynamic) {
    return "in a dynamic window, target_disp is an address: send the origin what MPI_Get_address "
           "gives at the target";
  }
  if (byte < 0)
    return "the target datatype has a negative offset: raise target_disp to allow for it";
  if (size == 0) return "that rank exposes no memory: check target_rank, and the size that it gave";
  // With a unit of 1, only the factor by which the window is too small tells of its elements.
  const std::int64_t factor = byte / size + (byte < INT64_MAX ? 1 : 0);
  const bool fills =
      byte % size == size - 1 && (unit > 1 ? factor == unit : factor == 4 || factor == 8);
  const bool would_fit = unit > 1 && factor <= unit;
  const bool far = unit > 1 && overrun.distance > static_cast<std::uint64_t>(unit);
  if (fills || (would_fit && size % unit != 0 && far)) {
    return fmt::format(
        "the window's size looks like a count of elements: give it in bytes, as {} * {}", size,
        fills ? factor : unit);
  }
  if (far && displacement > 0 && displacement % unit == 0 &&
      overrun.reach->offset < size - displacement) {
    return "target_disp looks like a count of bytes, but MPI multiplies it by the target's "
           "disp_unit; or the window's size is in elements, not bytes";
  }
  if (would_fit && factor > 2)
    return "the window's size may be a count of elements: give it in bytes";
  return "keep target_disp * disp_unit and the data within the size, in bytes, that the target "
         "gave";
}

bool is_on_target(const Finding& failure, const Finding& overrun) {
  return std::ranges::any_of(overrun.related, [&](const Related& window) {
    return window.role == "created" && std::ranges::includes(window.ranks, failure.ranks);
  });
}

// MPI may refuse the access itself or the call that completes it. It may crash in the access, or
// in whichever call of the target's carries the access out.
bool follows_from(const Job& job, const Finding& failure, const Finding& overrun) {
  const bool is_crash = failure.check == info("crash"_check).name;
  const bool in_mpi = job.sites[failure.site].routine != format::crash_site;
  if (is_crash && in_mpi && is_on_target(failure, overrun)) return true;
  if (!std::ranges::includes(overrun.ranks, failure.ranks)) return false;
  if (is_crash) return failure.site == overrun.site;
  return failure.check == info("mpi-error"_check).name &&
         (failure.site == overrun.site ||
          failure.message.find("MPI_ERR_RMA_RANGE") != std::string::npos);
}

void fold_failures(Job& job) {
  for (std::size_t index = job.findings.size(); index-- > 0;) {
    const Finding& failure = job.findings[index];
    Finding* cause = nullptr;
    for (Finding& each : job.findings) {
      if (each.check != info("rma-range"_check).name || !follows_from(job, failure, each)) continue;
      if (!cause || each.site == failure.site) cause = &each;
    }
    if (!cause) continue;
    const RankList others = failure.ranks == cause->ranks ? RankList() : failure.ranks;
    cause->add_mpi_error(others.empty()
                             ? failure.message
                             : fmt::format("on {}, {}", name_ranks(others), failure.message));
    if (failure.site != cause->site) cause->related.push_back({"noticed", failure.site, others});
    job.remove_finding(index);
  }
}

WindowParts parts_of_windows(const Job& job) {
  WindowParts parts;
  for (const Rank& rank : job.ranks) {
    // A rank that is seen as it was a moment ago may have attached more since.
    const bool is_current = !rank.running() && !rank.report.from_copy;
    for (const format::Window& window : rank.report.windows) {
      if (rank.report.incomplete || window.size < 0 || (window.dynamic && !is_current)) continue;
      parts[window.id].push_back({&rank, &window});
    }
  }
  return parts;
}

// The farthest of each site.
std::map<SiteId, Overrun> overruns_of(const Rank& origin, const WindowParts& parts) {
  std::map<SiteId, Overrun> overruns;
  for (const format::Window& window : origin.report.windows) {
    const auto found = parts.find(window.id);
    if (found == parts.end()) continue;
    for (const format::Reach& reach : window.reaches) {
      const auto place = [&](const WindowPart& part) {
        return part.rank->number() - reach.first_target;
      };
      if (reach.first_target < 0) continue;
      auto part = std::ranges::lower_bound(found->second, 0, {}, place);
      for (; part != found->second.end() && place(*part) < reach.targets; ++part) {
        const Overrun overrun = measure_overrun(reach, *part);
        if (overrun.distance == 0) continue;
        Overrun& farthest = overruns.try_emplace(origin.sites[reach.site], overrun).first->second;
        if (overrun.distance > farthest.distance) farthest = overrun;
      }
    }
  }
  return overruns;
}

void check_ranges(Job& job) {
  // Ranks that disagree on their collectives may give one id to different windows.
  if (job.has_finding("collective-mismatch"_check)) return;
  const WindowParts parts = parts_of_windows(job);
  bool found = false;
  for (const Rank& origin : job.ranks) {
    if (origin.report.incomplete) continue;
    for (const auto& [site, overrun] : overruns_of(origin, parts)) {
      const auto& [target, window] = overrun.target;
      Finding finding{.check = std::string(info("rma-range"_check).name),
                      .severity = format::Severity::error,
                      .site = site,
                      .ranks = {origin.number()},
                      .message = overrun_message(job.sites[site].routine, overrun),
                      .hint = overrun_hint(overrun)};
      if (window->site) {
        finding.related.push_back({"created", target->sites[*window->site], {target->number()}});
      }
      job.add_finding(std::move(finding));
      found = true;
    }
  }
  if (found) fold_failures(job);
}

const RegisteredCheck range_check("rma-range"_check, check_ranges);

}  // namespace
}  // namespace mpireq::analyse
