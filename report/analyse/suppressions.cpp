#include "report/analyse/suppressions.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "report/symbolize/frames.hpp"
#include "report/symbolize/names.hpp"

namespace mpireq::analyse {
namespace {

using symbolize::Location;

// As the sanitizers have it: a part of the name is enough, and only *, ^ and $ are special.
bool matches(std::string_view pattern, std::string_view name) {
  const bool from_start = pattern.starts_with('^');
  if (from_start) pattern.remove_prefix(1);
  const bool to_end = pattern.ends_with('$');
  if (to_end) pattern.remove_suffix(1);
  std::string glob = from_start ? "" : "*";
  for (const char letter : pattern) {
    if (letter == '?' || letter == '[' || letter == '\\') glob += '\\';
    glob += letter;
  }
  if (!to_end) glob += '*';
  return !name.empty() && fnmatch(glob.c_str(), std::string(name).c_str(), 0) == 0;
}

bool matches_file(std::string_view pattern, const Location& frame) {
  return matches(pattern, frame.path) || matches(pattern, frame.file) ||
         matches(pattern, symbolize::base_name(frame.path));
}

bool matches(std::string_view pattern, const Location& frame) {
  // The line is compared whole, so that halo.c:4 leaves halo.c:42 alone.
  const std::string line = fmt::format(":{}", frame.line);
  if (frame.line != 0 && pattern.ends_with(line)) {
    return matches_file(pattern.substr(0, pattern.size() - line.size()), frame);
  }
  return matches(pattern, frame.function) ||
         matches(pattern, symbolize::short_name(frame.function)) || matches_file(pattern, frame) ||
         matches(pattern, frame.module) || matches(pattern, frame.module_path);
}

bool matches(std::string_view pattern, const Site& site) {
  const auto end = site.stack.begin() + std::ptrdiff_t(symbolize::program_depth(site.stack));
  return matches(pattern, site.routine) ||
         std::any_of(site.stack.begin(), end,
                     [&](const Location* frame) { return matches(pattern, *frame); });
}

bool matches_top(std::string_view pattern, const symbolize::Stack& stack) {
  return !stack.empty() && matches(pattern, *stack[symbolize::user_frame(stack)]);
}

bool hides(const Suppression& suppression, const Job& job, const Finding& finding) {
  const bool for_its_error =
      finding.has_mpi_error && suppression.check == info("mpi-error"_check).name;
  const bool for_its_change = finding.check == info("buffer-access"_check).name &&
                              suppression.check == info("buffer-modified"_check).name;
  if (suppression.check != "*" && suppression.check != finding.check && !for_its_error &&
      !for_its_change) {
    return false;
  }
  if (suppression.scope == "fingerprint") return suppression.pattern == finding.fingerprint;
  if (suppression.scope == "top") {
    return matches_top(suppression.pattern, job.sites[finding.site].stack);
  }
  return matches(suppression.pattern, job.sites[finding.site]) ||
         std::any_of(finding.related.begin(), finding.related.end(), [&](const Related& related) {
           return matches(suppression.pattern, job.sites[related.site]);
         });
}

}  // namespace

void suppress(Run& run, std::vector<Suppression> suppressions) {
  for (Suppression& suppression : suppressions) {
    suppression.matched = std::ranges::any_of(run.jobs, [&](const Job& job) {
      return std::ranges::any_of(
          job.findings, [&](const Finding& finding) { return hides(suppression, job, finding); });
    });
  }
  for (Suppression& suppression : suppressions) {
    for (Job& job : run.jobs) {
      suppression.findings += std::erase_if(job.findings, [&](const Finding& finding) {
        const bool hidden = hides(suppression, job, finding);
        if (hidden) suppression.count += finding.count;
        return hidden;
      });
    }
  }
  run.suppressions = std::move(suppressions);
}

}  // namespace mpireq::analyse
